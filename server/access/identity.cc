#include "server/access/identity.h"

#include <grp.h>
#include <pwd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "server/base/log.h"
#include "server/base/reasons.h"
#include "server/base/system.h"

namespace mortise::server {
namespace {

// Runs getpwnam_r or one of its kin. The entry points into `buffer`.
template <class Key, class Entry>
std::optional<Entry> LookUp(int (*get)(Key, Entry*, char*, std::size_t, Entry**), Key key,
                            std::vector<char>& buffer) {
  Entry entry{};
  Entry* found = nullptr;
  buffer.resize(1024);
  while (get(key, &entry, buffer.data(), buffer.size(), &found) == ERANGE) {
    buffer.resize(2 * buffer.size());
  }
  return found != nullptr ? std::optional(entry) : std::nullopt;
}

template <class Entry, class Id>
std::optional<Id> FindId(int (*get)(const char*, Entry*, char*, std::size_t, Entry**),
                         Id Entry::* id, const std::string& name) {
  if (std::uint32_t number = 0; absl::SimpleAtoi(name, &number)) return number;
  std::vector<char> buffer;
  const std::optional<Entry> entry = LookUp(get, name.c_str(), buffer);
  return entry ? std::optional((*entry).*id) : std::nullopt;
}

}  // namespace

std::optional<gid_t> FindGroup(const std::string& name) {
  return FindId(getgrnam_r, &group::gr_gid, name);
}

Principal LocalPrincipal(uid_t user, const std::vector<gid_t>& groups) {
  Principal principal;
  principal.identities.push_back(Concat("user:", user));
  for (const gid_t group : groups) principal.identities.push_back(Concat("group:", group));
  std::vector<char> buffer;
  const std::optional<passwd> entry = LookUp(getpwuid_r, user, buffer);
  principal.name = entry ? Concat("user:", Printable(entry->pw_name)) : principal.identities[0];
  principal.owner = user == 0 || user == geteuid();
  return principal;
}

absl::StatusOr<Principal> PrincipalOfPeer(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) {
    return SystemError("cannot tell who connected");
  }
  std::vector<gid_t> groups(32);
  size = groups.size() * sizeof(gid_t);
  // With too little room, the kernel says how much it needs.
  while (getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, groups.data(), &size) != 0) {
    if (errno != ERANGE || size / sizeof(gid_t) <= groups.size()) {
      return SystemError("cannot tell the groups of who connected");
    }
    groups.resize(size / sizeof(gid_t));
  }
  groups.resize(size / sizeof(gid_t));
  groups.push_back(peer.gid);
  std::sort(groups.begin(), groups.end());
  groups.erase(std::unique(groups.begin(), groups.end()), groups.end());
  return LocalPrincipal(peer.uid, groups);
}

absl::StatusOr<std::optional<std::string>> ParseIdentity(std::string_view text) {
  const std::size_t colon = text.find(':');
  const std::string type = absl::AsciiStrToLower(std::string(text.substr(0, colon)));
  std::string name(colon == std::string_view::npos ? "" : text.substr(colon + 1));
  absl::StripAsciiWhitespace(&name);

  if (name.find_first_of(std::string_view("*\0", 2)) != std::string::npos) {
    return Error(reason::kBadConfig, "identity ", Quote(text),
                 " must be exact: list each one, or use a group");
  }
  if (!name.empty()) {
    if (type == "uri" || type == "cn") return Concat(type, ":", name);
    if (type == "dns") return Concat("dns:", absl::AsciiStrToLower(name));
    if (type == "user" || type == "group") {
      const auto id = type == "user" ? FindId(getpwnam_r, &passwd::pw_uid, name) : FindGroup(name);
      return id ? std::optional(Concat(type, ":", *id)) : std::nullopt;
    }
  }
  return Error(reason::kBadConfig, "identity ", Quote(text),
               " must be user:, group:, uri:, dns: or cn:, followed by a name");
}

}  // namespace mortise::server
