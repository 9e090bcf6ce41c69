// Counts the connections of one listener, although gRPC closes them without telling anyone.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

#include "server/base/system.h"

namespace mortise::server {

// Thread-safe.
class Connections {
 public:
  // A class of connections with a bound of its own, such as those of one user.
  struct Share {
    std::int64_t id;
    std::size_t limit;
  };

  explicit Connections(std::size_t limit) : limit_(limit) {}

  // Counts the connection until its descriptor is closed. False if there is no room for it.
  bool Admit(const Descriptor& connection, Share share);
  bool Admit(const Descriptor& connection) { return Admit(connection, {0, limit_}); }
  void NoteRefusal() { ++refused_; }

  std::size_t CountOpen();
  std::uint64_t refused() const { return refused_; }

 private:
  struct Entry {
    int descriptor;
    ino_t inode;  // Tells the socket from a later one with the same descriptor.
    std::int64_t share;
  };

  bool HasRoom(Share share) const;
  void ForgetClosed();

  const std::size_t limit_;
  std::atomic<std::uint64_t> refused_ = 0;
  std::mutex mutex_;
  std::vector<Entry> entries_;
};

}  // namespace mortise::server
