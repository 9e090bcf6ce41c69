#include "server/base/host_port.h"

#include <netdb.h>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "server/base/reasons.h"

namespace mortise::server {

absl::StatusOr<HostPort> HostPort::Parse(const std::string& text) {
  const std::size_t colon = text.rfind(':');
  std::string host = text.substr(0, colon);
  const bool bracketed = absl::StartsWith(host, "[") && absl::EndsWith(host, "]");
  if (bracketed) host = host.substr(1, host.size() - 2);
  std::uint32_t port = 0;
  if (colon == std::string::npos || host.empty() || absl::StrContains(host, ':') != bracketed ||
      !absl::SimpleAtoi(text.substr(colon + 1), &port) || port > UINT16_MAX) {
    return Error(reason::kBadConfig, Quote(text),
                 " is not HOST:PORT, such as 127.0.0.1:9000 or [::1]:9000, nor \"off\"");
  }
  return HostPort{host, static_cast<std::uint16_t>(port)};
}

std::string HostPort::ToString() const {
  return absl::StrContains(host, ':') ? Concat("[", host, "]:", port) : Concat(host, ":", port);
}

absl::StatusOr<HostPort> HostPort::Resolve() const {
  addrinfo* all = nullptr;
  int error = getaddrinfo(host.c_str(), nullptr, nullptr, &all);
  char numeric[NI_MAXHOST] = "";
  if (error == 0) {
    const addrinfo* best = all;
    while (best != nullptr && best->ai_family != AF_INET) best = best->ai_next;
    if (best == nullptr) best = all;
    error = getnameinfo(best->ai_addr, best->ai_addrlen, numeric, sizeof numeric, nullptr, 0,
                        NI_NUMERICHOST);
    freeaddrinfo(all);
  }
  if (error == 0) return HostPort{numeric, port};
  return Error(reason::kBadConfig, "cannot resolve ", Quote(host), ": ", gai_strerror(error));
}

}  // namespace mortise::server
