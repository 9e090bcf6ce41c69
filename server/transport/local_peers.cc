#include "server/transport/local_peers.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <algorithm>

namespace mortise::server {
namespace {

int DescriptorLimit() {
  constexpr rlim_t kEnough = 1 << 15;
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  return static_cast<int>(std::min(files.rlim_cur, kEnough));
}

// A copy under the lowest free number from `least` on.
Descriptor CopyFrom(const Descriptor& connection, int least) {
  return Descriptor(fcntl(connection.number(), F_DUPFD_CLOEXEC, least));
}

}  // namespace

absl::StatusOr<Credentials> Credentials::OfPeer(const Descriptor& connection) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(connection.number(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) {
    return SystemError("cannot tell who connected");
  }
  std::vector<gid_t> groups(32);
  const auto read_groups = [&] {
    size = groups.size() * sizeof(gid_t);
    return getsockopt(connection.number(), SOL_SOCKET, SO_PEERGROUPS, groups.data(), &size) == 0;
  };
  bool have_groups = read_groups();
  if (!have_groups && errno == ERANGE) {
    groups.resize(size / sizeof(gid_t));
    have_groups = read_groups();
  }
  if (!have_groups) return SystemError("cannot tell the groups of who connected");
  groups.resize(size / sizeof(gid_t));
  groups.push_back(peer.gid);
  std::sort(groups.begin(), groups.end());
  groups.erase(std::unique(groups.begin(), groups.end()), groups.end());
  return Credentials{peer.uid, std::move(groups)};
}

LocalPeers::LocalPeers() : LocalPeers(DescriptorLimit()) {}
LocalPeers::LocalPeers(int end) : LocalPeers(std::min(end / 2, 2048), end) {}

absl::StatusOr<Descriptor> LocalPeers::Adopt(const Descriptor& connection,
                                             const Credentials& credentials,
                                             const Principal& principal, bool known) {
  if (const auto found = peers_.find(credentials); found != peers_.end()) {
    for (const int number : found->second.numbers) {
      Descriptor copy = CopyFrom(connection, number);
      if (copy.number() == number) return copy;
    }
  }
  Descriptor copy = CopyFrom(connection, first_ + static_cast<int>(next_));
  const auto index = static_cast<std::size_t>(copy.number() - first_);
  if (!copy.valid() || index >= owners_.size() / (known ? 1 : 2)) {
    return Error(reason::kSystemError, "no descriptor is left for ", principal.name,
                 ": raise the limit on open files, and restart");
  }
  Peer& peer = peers_.try_emplace(credentials, Peer{principal, {}}).first->second;
  peer.numbers.push_back(copy.number());
  owners_[index].store(&peer.principal, std::memory_order_release);
  next_ = index + 1;
  return copy;
}

const Principal* LocalPeers::Find(int number) const {
  const auto index = static_cast<std::size_t>(number - first_);
  return index < owners_.size() ? owners_[index].load(std::memory_order_acquire) : nullptr;
}

}  // namespace mortise::server
