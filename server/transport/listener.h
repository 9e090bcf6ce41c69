// Listening sockets.
#pragma once

#include <sys/types.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <thread>

#include "server/base/host_port.h"
#include "server/base/system.h"

namespace mortise::server {

class Listener {
 public:
  // Replaces a socket file that a crash left behind, but no live socket and no other kind of file.
  static absl::StatusOr<std::unique_ptr<Listener>> OnUnixSocket(const std::string& path,
                                                                mode_t mode,
                                                                std::optional<gid_t> group);
  static absl::StatusOr<std::unique_ptr<Listener>> OnTcp(const HostPort& address);

  // Stops accepting, and removes the socket file. Open connections go on.
  ~Listener();

  // "unix:PATH" or "HOST:PORT", with the port that was taken.
  const std::string& address() const { return address_; }

  // Passes each new connection, non-blocking, to `take`, on a thread of the listener's own.
  void Start(std::function<void(Descriptor)> take);

 private:
  Listener() = default;

  void AcceptUntilStopped(const std::function<void(Descriptor)>& take) const;

  Descriptor socket_;
  std::string address_;
  std::string socket_file_;
  std::thread thread_;
};

}  // namespace mortise::server
