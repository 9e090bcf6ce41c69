#include "server/transport/connections.h"

#include <sys/stat.h>

#include <algorithm>

namespace mortise::server {
namespace {

ino_t SocketInode(int descriptor) {
  struct stat file{};
  return fstat(descriptor, &file) == 0 && S_ISSOCK(file.st_mode) ? file.st_ino : 0;
}

}  // namespace

bool Connections::Admit(const Descriptor& connection, Share share) {
  const std::lock_guard lock(mutex_);
  if (!HasRoom(share)) ForgetClosed();
  if (!HasRoom(share)) return false;
  entries_.push_back({connection.number(), SocketInode(connection.number()), share.id});
  return true;
}

std::size_t Connections::CountOpen() {
  const std::lock_guard lock(mutex_);
  ForgetClosed();
  return entries_.size();
}

bool Connections::HasRoom(Share share) const {
  const auto in_share = [&](const Entry& entry) { return entry.share == share.id; };
  const std::size_t taken = std::count_if(entries_.begin(), entries_.end(), in_share);
  return entries_.size() < limit_ && taken < share.limit;
}

void Connections::ForgetClosed() {
  const auto closed = [](const Entry& entry) {
    return SocketInode(entry.descriptor) != entry.inode;
  };
  entries_.erase(std::remove_if(entries_.begin(), entries_.end(), closed), entries_.end());
}

}  // namespace mortise::server
