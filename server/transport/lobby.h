// Connections that count against no caller: those still in their TLS handshake, and those that had
// no room and only wait to be told so. They cannot keep anyone out, since a newcomer to a full
// lobby pushes another out.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include "server/dispatch/shares.h"

namespace mortise::server {

class Connection;

// Thread-safe. It takes no connection's lock.
class Lobby {
 public:
  explicit Lobby(std::size_t places) : places_(places) {}

  // Ends the connection after `patience`, unless it has left by then.
  void Enter(Connection& connection, Clock::duration patience);
  // Must come before the connection's descriptor is closed.
  void Leave(const Connection& connection);
  void EndOverdue();

 private:
  struct Guest {
    Connection* connection;
    Clock::time_point until;
  };

  const std::size_t places_;
  std::mutex mutex_;
  std::vector<Guest> guests_;  // Oldest first.
};

}  // namespace mortise::server
