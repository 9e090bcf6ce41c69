// Who is behind each connection to the Unix socket.
//
// All that gRPC tells a call about its connection is the descriptor's number, and the kernel hands
// a closed connection's number to the next one, perhaps while a call of the first is still on its
// way. So a number, once it has carried one set of credentials, never carries another: each
// connection is moved to a number that is new or already its caller's. However late a call asks,
// and whenever gRPC closes descriptors, the answer is its own.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstddef>
#include <map>
#include <tuple>
#include <vector>

#include "server/access/identity.h"
#include "server/base/system.h"

namespace mortise::server {

// What the kernel recorded when the peer connected.
struct Credentials {
  static absl::StatusOr<Credentials> OfPeer(const Descriptor& connection);

  bool operator<(const Credentials& other) const {
    return std::tie(user, groups) < std::tie(other.user, other.groups);
  }

  uid_t user = 0;
  std::vector<gid_t> groups;  // Primary and supplementary, sorted.
};

class LocalPeers {
 public:
  // Uses the descriptor numbers from `first` up to, but not including, `end`.
  LocalPeers(int first, int end) : first_(first), owners_(end - first) {}
  // Uses the upper part of what the process may open, which nothing else reaches in practice.
  LocalPeers();

  // Returns the connection under its new number. Callers that no rule names get new numbers only
  // from the first half of the range, so that they cannot use it up. For one thread only.
  absl::StatusOr<Descriptor> Adopt(const Descriptor& connection, const Credentials& credentials,
                                   const Principal& principal, bool known);

  // Null for a number that never had a connection. Thread-safe, without a lock.
  const Principal* Find(int number) const;

 private:
  struct Peer {
    Principal principal;
    std::vector<int> numbers;
  };

  explicit LocalPeers(int end);

  const int first_;
  std::vector<std::atomic<const Principal*>> owners_;  // By number - first_. Each is set once.
  std::size_t next_ = 0;                               // No owner from here on.
  std::map<Credentials, Peer> peers_;
};

}  // namespace mortise::server
