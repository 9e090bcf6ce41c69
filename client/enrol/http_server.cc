// cpp-httplib 0.11 limits a body that states its length, and the wait for each read. It does not
// limit a line, the number of headers, a body in chunks, what a compressed body or a list of ranges
// grows to, a request's whole time, or its queue of connections. So it reads and writes through a
// stream that has a budget of bytes and a deadline, and never sees the headers that multiply.
#include "client/enrol/http_server.h"

#include <fcntl.h>
#include <httplib.h>
#include <openssl/err.h>
#include <poll.h>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "client/enrol/process.h"
#include "common/descriptor.h"

namespace mortise::enrol {
namespace {

// The longest request that an authority reads has 64 KiB of DER, and so 88 in lines of base64.
constexpr std::size_t kMaxBodyBytes = 96 << 10;
constexpr std::size_t kMaxRequestBytes = 112 << 10;
constexpr std::size_t kMaxRangeBytes = 100;
constexpr long kMaxPeerChainBytes = 100 << 10;  // One signature by SLH-DSA has up to 49 KiB.
constexpr std::chrono::seconds kConnectionTime{30};
constexpr std::size_t kMaxConnections = 128;
constexpr std::size_t kMaxConnectionsOfOnePeer = 16;

class BoundedStream : public httplib::Stream {
 public:
  // `tls` may be null.
  BoundedStream(int socket, SSL* tls, std::string peer)
      : socket_(socket), tls_(tls), peer_(std::move(peer)) {}

  bool Handshake() {
    return Complete(POLLIN, [&] { return SSL_accept(tls_); }) > 0;
  }

  ssize_t read(char* buffer, std::size_t size) override {
    if (budget_ == 0 || !Flush()) return -1;
    const int most = static_cast<int>(std::min(size, budget_));
    const int got = Complete(POLLIN, [&] {
      return tls_ != nullptr ? SSL_read(tls_, buffer, most)
                             : static_cast<int>(recv(socket_, buffer, most, 0));
    });
    if (got <= 0) return got;
    budget_ -= got;
    return HasLongRange(std::string_view(buffer, got)) ? -1 : got;
  }

  // A reply goes out in one piece, since small clients expect it in one TLS record.
  ssize_t write(const char* bytes, std::size_t size) override {
    unsent_.append(bytes, size);
    return static_cast<ssize_t>(size);
  }

  bool Flush() {
    while (!unsent_.empty()) {
      const int size = static_cast<int>(unsent_.size());
      const int sent = Complete(POLLOUT, [&] {
        return tls_ != nullptr ? SSL_write(tls_, unsent_.data(), size)
                               : static_cast<int>(send(socket_, unsent_.data(), size, 0));
      });
      if (sent <= 0) return false;
      unsent_.erase(0, sent);
    }
    return true;
  }

  bool is_readable() const override { return true; }
  bool is_writable() const override { return true; }
  void get_remote_ip_and_port(std::string& ip, int& /*port*/) const override { ip = peer_; }
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  socket_t socket() const override { return socket_; }

 private:
  // The library matches a Range header with a regular expression before any handler can drop it,
  // and 8 KiB of that take megabytes of stack.
  bool HasLongRange(std::string_view bytes) {
    for (const char byte : bytes) {
      if (byte == '\n') {
        line_.clear();
      } else if (line_.size() < kMaxRangeBytes) {
        line_ += byte;
      } else if (absl::StartsWithIgnoreCase(line_, "range:")) {
        return true;
      }
    }
    return false;
  }

  // Repeats a step that would block, until the deadline.
  template <class Step>
  int Complete(short events, const Step& step) {
    for (;;) {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(
          deadline_ - std::chrono::steady_clock::now());
      if (left.count() <= 0) return -1;
      ERR_clear_error();
      const int result = step();
      if (result > 0) return result;
      if (tls_ != nullptr) {
        const int error = SSL_get_error(tls_, result);
        if (error != SSL_ERROR_WANT_READ && error != SSL_ERROR_WANT_WRITE) return -1;
        events = error == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
      } else if (result == 0 || (errno != EAGAIN && errno != EINTR)) {
        return -1;
      }
      pollfd waiting{socket_, events, 0};
      poll(&waiting, 1, static_cast<int>(left.count()));
    }
  }

  const int socket_;
  SSL* const tls_;
  const std::string peer_;
  const std::chrono::steady_clock::time_point deadline_ =
      std::chrono::steady_clock::now() + kConnectionTime;
  std::size_t budget_ = kMaxRequestBytes;
  std::string line_;  // The start of the line that is being read.
  std::string unsent_;
};

// Leaves each new connection on the accepting thread, where BoundedServer counts it.
class NoQueue : public httplib::TaskQueue {
 public:
  // It is void in cpp-httplib 0.14, and bool in 0.18.
  using Taken = decltype(std::declval<TaskQueue&>().enqueue(nullptr));

  Taken enqueue(std::function<void()> task) override {
    task();
    return static_cast<Taken>(true);
  }
  void shutdown() override {}
};

std::string PeerOf(int socket) {
  sockaddr_storage address{};
  socklen_t size = sizeof address;
  char host[NI_MAXHOST] = {};
  if (getpeername(socket, reinterpret_cast<sockaddr*>(&address), &size) == 0) {
    getnameinfo(reinterpret_cast<sockaddr*>(&address), size, host, sizeof host, nullptr, 0,
                NI_NUMERICHOST);
  }
  return host;
}

class BoundedServer : public httplib::Server {
 public:
  BoundedServer(HttpHandler handler, TlsContextSource tls)
      : handler_(std::move(handler)), tls_(std::move(tls)) {
    new_task_queue = [] { return new NoQueue; };
    set_payload_max_length(kMaxBodyBytes);
    set_tcp_nodelay(true);
    // The library's default, SO_REUSEPORT, would let a second server share the port unnoticed.
    set_socket_options([](socket_t listener) {
      const int on = 1;
      setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
      fcntl(listener, F_SETFD, FD_CLOEXEC);
    });
    const Handler answer = [this](const auto& request, auto& reply) { Answer(request, reply); };
    Get("/", answer);
    Post("/", answer);
  }

  // The library's backlog is 5, too short for the sensors that a power cut starts together.
  void Run() {
    ::listen(svr_sock_, SOMAXCONN);
    listen_after_bind();
  }

 private:
  bool process_and_close_socket(socket_t number) override {
    common::Descriptor socket(number);
    fcntl(number, F_SETFD, FD_CLOEXEC);
    fcntl(number, F_SETFL, O_NONBLOCK);
    const std::string peer = PeerOf(number);
    const std::lock_guard lock(mutex_);
    if (peers_.size() >= kMaxConnections || peers_.count(peer) >= kMaxConnectionsOfOnePeer) {
      return false;
    }
    std::thread([this, owned = std::move(socket), place = peers_.insert(peer)] {
      Converse(owned.number(), *place);
      const std::lock_guard leaving(mutex_);
      peers_.erase(place);
    }).detach();
    return true;
  }

  void Converse(int socket, const std::string& peer) {
    std::unique_ptr<SSL, decltype(&SSL_free)> tls(nullptr, SSL_free);
    if (tls_) {
      if (const openssl::Owned<SSL_CTX> context = tls_()) tls.reset(SSL_new(context.get()));
      if (!tls || SSL_set_fd(tls.get(), socket) != 1) return;
      SSL_set_max_cert_list(tls.get(), kMaxPeerChainBytes);
    }
    BoundedStream stream(socket, tls.get(), peer);
    if (tls && !stream.Handshake()) return;
    ProcessOneRequest(*this, stream, peer, [&](httplib::Request& request) {
      request.ssl = tls.get();
      request.path = "/";  // Routes are regular expressions, which recurse on a long path.
      request.ranges.clear();
      for (const char* name : {"Accept-Encoding", "Content-Encoding", "Content-Type"}) {
        request.headers.erase(name);
      }
    });
    if (stream.Flush() && tls) SSL_shutdown(tls.get());
  }

  // cpp-httplib 0.14 asks the stream for the addresses, and 0.18 takes them as arguments.
  template <class Self, class Setup>
  static void ProcessOneRequest(Self& self, httplib::Stream& stream, const std::string& peer,
                                const Setup& setup) {
    bool closed = false;
    if constexpr (std::is_invocable_v<decltype(&Self::process_request), Self&, httplib::Stream&,
                                      bool, bool&, Setup>) {
      self.process_request(stream, /*close_connection=*/true, closed, setup);
    } else {
      self.process_request(stream, peer, 0, "", 0, /*close_connection=*/true, closed, setup);
    }
  }

  void Answer(const httplib::Request& given, httplib::Response& response) const {
    HttpRequest request{given.method,
                        given.target.substr(0, given.target.find('?')),
                        given.get_header_value("Authorization"),
                        given.get_header_value("User-Agent"),
                        given.body,
                        given.remote_addr,
                        {}};
    if (X509* own = given.ssl != nullptr ? SSL_get0_peer_certificate(given.ssl) : nullptr) {
      Append(request.peer_chain, own);
      Append(request.peer_chain, FromStack(SSL_get_peer_cert_chain(given.ssl)));
    }
    const HttpReply reply = handler_(request);
    OPENSSL_cleanse(request.authorization.data(), request.authorization.size());
    response.status = reply.status;
    if (!reply.body.empty()) response.set_content(reply.body, reply.content_type);
    for (const auto& [name, value] : reply.headers) response.set_header(name, value);
    response.set_header(
        "Date", absl::FormatTime("%a, %d %b %Y %H:%M:%S GMT", WallTime(), absl::UTCTimeZone()));
  }

  const HttpHandler handler_;
  const TlsContextSource tls_;
  std::mutex mutex_;
  std::multiset<std::string> peers_;  // One entry for each open connection.
};

}  // namespace

absl::StatusOr<std::string> ServeHttp(const std::string& address, HttpHandler handler,
                                      TlsContextSource tls) {
  const std::size_t colon = address.rfind(':');
  int port = 0;
  if (colon == 0 || colon == std::string::npos ||
      !absl::SimpleAtoi(address.substr(colon + 1), &port) || port < 0 || port > 65535) {
    return absl::InvalidArgumentError("'" + address + "' is not HOST:PORT, such as 0.0.0.0:8443");
  }
  const std::string shown = address.substr(0, colon);
  const std::string host(absl::StripSuffix(absl::StripPrefix(shown, "["), "]"));
  auto server = std::make_shared<BoundedServer>(std::move(handler), std::move(tls));
  errno = EADDRNOTAVAIL;  // For a host that has no address.
  if (port == 0) {
    port = server->bind_to_any_port(host);
  } else if (!server->bind_to_port(host, port)) {
    port = -1;
  }
  if (port < 0) {
    return absl::UnavailableError(
        absl::StrCat("cannot listen on ", address, ": ", std::generic_category().message(errno)));
  }
  std::thread([server, address] {
    server->Run();
    Log("can no longer accept connections on " + address);
    std::_Exit(10);
  }).detach();
  return absl::StrCat(shown, ":", port);
}

}  // namespace mortise::enrol
