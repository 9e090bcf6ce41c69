#include "server/metrics/page_server.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <netdb.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "server/base/log.h"

namespace mortise::server {
namespace {

constexpr std::size_t kMaxPageConnections = 56;
constexpr std::size_t kMaxPageRequestBytes = 8 << 10;
constexpr std::size_t kMaxUnsentPageBytes = 2 << 20;
constexpr int kPageIdleSeconds = 5;

// evhttp clears the callbacks when it has finished with a connection.
bool IsFinished(bufferevent* connection) {
  bufferevent_event_cb on_event = nullptr;
  bufferevent_getcb(connection, nullptr, nullptr, &on_event, nullptr);
  return on_event == nullptr;
}

// evhttp has no call that ends a connection before its request, but it does so on a timeout.
void TimeOut(bufferevent* connection, int options) {
  bufferevent_disable(connection, EV_READ | EV_WRITE);
  bufferevent_trigger_event(connection, BEV_EVENT_READING | BEV_EVENT_TIMEOUT, options);
}

void DropConnection(bufferevent* connection) {
  TimeOut(connection, 0);
  bufferevent_decref(connection);
}

// evhttp bounds a request's headers and body, but not what follows them.
void BoundInput(evbuffer* input, const evbuffer_cb_info* /*change*/, void* connection) {
  if (evbuffer_get_length(input) <= kMaxPageRequestBytes) return;
  TimeOut(static_cast<bufferevent*>(connection), BEV_TRIG_DEFER_CALLBACKS);
}

void PauseAfterFailedAccept(evconnlistener* /*listener*/, void* /*http*/) {
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
}

}  // namespace

PageServer::PageServer(HostPort address, std::function<std::string()> render)
    : address_(std::move(address)),
      render_(std::move(render)),
      stop_signal_(eventfd(0, EFD_CLOEXEC)),
      base_(event_base_new(), event_base_free),
      http_(evhttp_new(base_.get()), evhttp_free),
      on_stop_(nullptr, event_free),
      make_room_(nullptr, event_free) {}

PageServer::~PageServer() {
  if (!thread_.joinable()) return;
  eventfd_write(stop_signal_.number(), 1);
  thread_.join();
}

std::unique_ptr<PageServer> PageServer::Start(const HostPort& address, const char* path,
                                              std::function<std::string()> render) {
  // By itself libevent writes to standard error, which may block.
  event_set_log_callback([](int, const char* text) { Log(LogLevel::kDebug, "libevent: ", text); });
  std::unique_ptr<PageServer> server(new PageServer(address, std::move(render)));
  if (!server->base_ || !server->stop_signal_.valid() || !server->Listen()) return nullptr;

  event_base* const base = server->base_.get();
  evhttp* const http = server->http_.get();
  evhttp_set_allowed_methods(http, EVHTTP_REQ_GET);
  evhttp_set_max_headers_size(http, kMaxPageRequestBytes);
  evhttp_set_max_body_size(http, 0);
  evhttp_set_timeout(http, kPageIdleSeconds);
  const auto admit = [](event_base*, void* self) {
    return static_cast<PageServer*>(self)->Admit();
  };
  evhttp_set_bevcb(http, admit, server.get());
  const auto reply = [](evhttp_request* request, void* self) {
    static_cast<PageServer*>(self)->Reply(request);
  };
  evhttp_set_cb(http, path, reply, server.get());

  const auto accept_again = [](int, short, void* self) {
    static_cast<PageServer*>(self)->MakeRoom();
    evconnlistener_enable(static_cast<PageServer*>(self)->listener_);
  };
  server->make_room_.reset(event_new(base, -1, 0, accept_again, server.get()));
  const auto stop = [](int, short, void* loop) {
    event_base_loopbreak(static_cast<event_base*>(loop));
  };
  server->on_stop_.reset(event_new(base, server->stop_signal_.number(), EV_READ, stop, base));
  event_add(server->on_stop_.get(), nullptr);
  server->thread_ = std::thread(event_base_dispatch, base);
  return server;
}

bool PageServer::Listen() {
  addrinfo* found = nullptr;
  const std::string port = std::to_string(address_.port);
  if (getaddrinfo(address_.host.c_str(), port.c_str(), nullptr, &found) != 0) return false;
  const Owned<addrinfo> local(found, freeaddrinfo);
  listener_ =
      evconnlistener_new_bind(base_.get(), nullptr, nullptr,
                              LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC | LEV_OPT_REUSEABLE,
                              SOMAXCONN, local->ai_addr, static_cast<int>(local->ai_addrlen));
  if (listener_ == nullptr) return false;
  evhttp_bind_listener(http_.get(), listener_);
  evconnlistener_set_error_cb(listener_, PauseAfterFailedAccept);

  sockaddr_in6 bound{};  // Its port is where that of a sockaddr_in is.
  socklen_t size = sizeof bound;
  getsockname(evconnlistener_get_fd(listener_), reinterpret_cast<sockaddr*>(&bound), &size);
  address_.port = ntohs(bound.sin6_port);
  return true;
}

// One connection is accepted in each round of the loop. So its request is read long before it is
// the oldest, and the descriptors of dropped ones are closed before the next is taken.
bufferevent* PageServer::Admit() {
  evconnlistener_disable(listener_);
  event_active(make_room_.get(), 0, 0);
  bufferevent* const connection = bufferevent_socket_new(base_.get(), -1, BEV_OPT_CLOSE_ON_FREE);
  bufferevent_set_max_single_write(connection, kMaxUnsentPageBytes);
  evbuffer_add_cb(bufferevent_get_input(connection), BoundInput, connection);
  bufferevent_incref(connection);
  connections_.emplace_back(connection, DropConnection);
  return connection;
}

void PageServer::MakeRoom() {
  std::size_t unsent = 0;  // Of newer connections.
  for (auto each = connections_.rbegin(); each != connections_.rend(); ++each) {
    const std::size_t own = evbuffer_get_length(bufferevent_get_output(each->get()));
    if (IsFinished(each->get()) || (own > 0 && unsent > kMaxUnsentPageBytes)) {
      each->reset();
    } else {
      unsent += own;
    }
  }
  connections_.erase(std::remove(connections_.begin(), connections_.end(), nullptr),
                     connections_.end());
  if (connections_.size() > kMaxPageConnections) connections_.pop_front();
}

void PageServer::Reply(evhttp_request* request) {
  evkeyvalq* const headers = evhttp_request_get_output_headers(request);
  evhttp_add_header(headers, "Content-Type", "text/plain; charset=utf-8");
  evhttp_add_header(headers, "Connection", "close");
  const std::string page = render_();
  evbuffer_add(evhttp_request_get_output_buffer(request), page.data(), page.size());
  evhttp_send_reply(request, HTTP_OK, "OK", nullptr);
  event_active(make_room_.get(), 0, 0);
}

}  // namespace mortise::server
