// Who is calling. An identity is a string with its type in front, in one canonical spelling:
// "user:1000", "group:27", "uri:spiffe://plant/hub", "dns:hub.example" or "cn:hub".
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace mortise::server {

// Everything that the kernel or a certificate says about one caller.
struct Principal {
  std::vector<std::string> identities;
  std::string name;    // For messages, and safe to print.
  bool owner = false;  // Root or the daemon's own user, on the Unix socket.
};

Principal LocalPrincipal(uid_t user, const std::vector<gid_t>& groups);

// By what the kernel recorded when the peer of this Unix socket connected.
absl::StatusOr<Principal> PrincipalOfPeer(int socket);

// The canonical form of an identity as a rule spells it; nothing if it names a user or a group that
// this machine does not have.
absl::StatusOr<std::optional<std::string>> ParseIdentity(std::string_view text);

// Takes a name or a number.
std::optional<gid_t> FindGroup(const std::string& name);

}  // namespace mortise::server
