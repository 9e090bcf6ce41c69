#include "server/transport/lobby.h"

#include <algorithm>

#include "server/transport/connection.h"

namespace mortise::server {

void Lobby::Enter(Connection& connection, Clock::duration patience) {
  const std::lock_guard lock(mutex_);
  if (guests_.size() >= places_) {
    // One that is silent goes before a handshake does, unless it has only just come.
    const auto recent = guests_.begin() + static_cast<std::ptrdiff_t>(places_ / 2);
    auto oldest = std::find_if(guests_.begin(), recent,
                               [](const Guest& guest) { return !guest.connection->has_spoken(); });
    if (oldest == recent) oldest = guests_.begin();
    oldest->connection->Shutdown();
    guests_.erase(oldest);
  }
  guests_.push_back({&connection, Clock::now() + patience});
}

void Lobby::Leave(const Connection& connection) {
  const std::lock_guard lock(mutex_);
  const auto is_it = [&](const Guest& guest) { return guest.connection == &connection; };
  guests_.erase(std::remove_if(guests_.begin(), guests_.end(), is_it), guests_.end());
}

void Lobby::EndOverdue() {
  const std::lock_guard lock(mutex_);
  const Clock::time_point now = Clock::now();
  const auto overdue = std::stable_partition(
      guests_.begin(), guests_.end(), [now](const Guest& guest) { return now < guest.until; });
  std::for_each(overdue, guests_.end(), [](const Guest& guest) { guest.connection->Shutdown(); });
  guests_.erase(overdue, guests_.end());
}

}  // namespace mortise::server
