#include "client/dial.h"

#include <fcntl.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/create_channel_posix.h>
#include <grpcpp/security/credentials.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "client/status.h"
#include "core/host/status_macros.h"

namespace mortise::client {
namespace {

constexpr char kUnixScheme[] = "unix:";
// A batch's reply may be larger than its request; the daemon bounds it well below this.
constexpr int kMaxReplyBytes = 64 << 20;
// The daemon takes a ping every 5 s.
constexpr int kPingMilliseconds = 10'000;

std::string SocketPath(const Options& options) {
  return options.address.substr(sizeof kUnixScheme - 1);
}

bool IsHostAndPort(const std::string& address) {
  const std::size_t colon = address.rfind(':');
  int port = 0;
  return colon != std::string::npos && colon > 0 && !absl::StrContains(address, '/') &&
         absl::SimpleAtoi(address.substr(colon + 1), &port) && port > 0 && port <= 65535;
}

absl::Status SocketError(const std::string& path, int error) {
  if (error == EACCES || error == EPERM) {
    return Error(absl::StatusCode::kPermissionDenied, kSocketDenied,
                 absl::StrCat("user ", geteuid(), " may not open the socket ", path,
                              ": join its group, and check the folders above it"));
  }
  return Error(
      absl::StatusCode::kUnavailable, kNoDaemon,
      absl::StrCat("no daemon answers at unix:", path, " (", std::generic_category().message(error),
                   "): start mortised, or set MORTISE_ADDRESS to its address"));
}

// We connect, not gRPC, which would neither tell us why it failed nor take every path.
absl::StatusOr<int> ConnectSocket(const std::string& path) {
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  std::string name = path;
  int handle = -1;
  if (path.size() >= sizeof address.sun_path) {
    handle = open(path.c_str(), O_PATH | O_CLOEXEC);
    if (handle < 0) return SocketError(path, errno);
    name = absl::StrCat("/proc/self/fd/", handle);
  }
  name.copy(address.sun_path, name.size());

  const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  const bool connected =
      fd >= 0 && connect(fd, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
  const int error = errno;
  if (handle >= 0) close(handle);
  if (connected) return fd;
  if (fd >= 0) close(fd);
  return SocketError(path, error);
}

}  // namespace

bool IsUnix(const Options& options) { return absl::StartsWith(options.address, kUnixScheme); }

absl::Status CheckOptions(const Options& options) {
  if (IsUnix(options) ? SocketPath(options).empty() : !IsHostAndPort(options.address)) {
    return absl::InvalidArgumentError(
        absl::StrCat("the address '", options.address, "' is neither unix:PATH nor HOST:PORT"));
  }
  if (IsUnix(options)) return absl::OkStatus();
  if (options.server_ca_file.empty() || options.client_cert_file.empty() ||
      options.client_key_file.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat(options.address,
                     " needs mutual TLS: name the daemon's CA, a client certificate and its key "
                     "(MORTISE_SERVER_CA, MORTISE_CLIENT_CERT, MORTISE_CLIENT_KEY)"));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<grpc::Channel>> Dial(const Options& options, TlsFiles& files) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kMaxReplyBytes);
  if (IsUnix(options)) {
    ASSIGN_OR_RETURN(const int fd, ConnectSocket(SocketPath(options)));
    arguments.SetString(GRPC_ARG_DEFAULT_AUTHORITY, "localhost");
    return grpc::CreateCustomInsecureChannelFromFd("mortised", fd, arguments);
  }
  RETURN_IF_ERROR(files.Refresh());
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, kPingMilliseconds);
  // On a slow link a ping waits behind a large request, so it gets as long as a call does.
  const absl::Duration patience = std::clamp(options.timeout, absl::Seconds(10), absl::Seconds(30));
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS,
                   static_cast<int>(absl::ToInt64Milliseconds(patience)));
  arguments.SetInt(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // A shared subchannel would bring its predecessor's back-off with it.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  if (!options.server_name.empty()) arguments.SetSslTargetNameOverride(options.server_name);
  return grpc::CreateCustomChannel("dns:///" + options.address,
                                   grpc::SslCredentials(files.last_good()), arguments);
}

absl::Status ConnectionFailed(const Options& options, const std::string& detail) {
  // Of a TCP connection's errno, gRPC passes on only strerror's text, in the program's own locale.
  if (absl::StrContains(detail, std::generic_category().message(ECONNREFUSED))) {
    return Error(absl::StatusCode::kUnavailable, kNoDaemon,
                 absl::StrCat("no daemon answers at ", options.address,
                              " (Connection refused): start mortised with a TCP listener"));
  }
  return Error(absl::StatusCode::kUnavailable, kConnectionFailed,
               absl::StrCat("the connection to ", options.address, " failed (", detail, "): ",
                            IsUnix(options) ? "see the daemon's log"
                                            : "check that each side trusts the other's CA, that "
                                              "the daemon's certificate names this host, and that "
                                              "both clocks are right"));
}

}  // namespace mortise::client
