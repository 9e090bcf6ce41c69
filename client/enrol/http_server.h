// An HTTP server with limits on all that a peer can take. One connection carries one request.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "client/enrol/certificates.h"

namespace mortise::enrol {

struct HttpRequest {
  std::string method;
  std::string path;
  std::string authorization;
  std::string user_agent;
  std::string body;
  std::string peer;
  // What the peer sent, its own certificate first. TLS has proved that the peer holds that one's
  // key, and nothing else.
  Certificates peer_chain;
};

struct HttpReply {
  int status;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
  std::map<std::string, std::string> headers = {};
};

// Both run on many threads at once. A null context closes the connection.
using HttpHandler = std::function<HttpReply(const HttpRequest&)>;
using TlsContextSource = std::function<openssl::Owned<SSL_CTX>()>;

// Serves `address`, which is HOST:PORT, on threads of its own until the process ends. Returns the
// address with the port that it got. Without `tls`, it serves plain HTTP.
absl::StatusOr<std::string> ServeHttp(const std::string& address, HttpHandler handler,
                                      TlsContextSource tls = nullptr);

}  // namespace mortise::enrol
