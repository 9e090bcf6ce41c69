// The threads that read connections, and run the calls that are too quick to hand to another.
//
// One event loop serves the light callers, and so is nearly always free. A caller that takes a
// tenth of a thread's time is moved to the loops for heavy callers, one for each processor, which
// run at a lower priority. It moves back after a second of calm.
#pragma once

#include <atomic>
#include <cstddef>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>
#include <unordered_map>

#include "server/transport/connection.h"

namespace mortise::server {

class FrontDoor {
 public:
  // `tls` is null if there is no TCP listener.
  static absl::StatusOr<std::unique_ptr<FrontDoor>> Start(Dispatcher& dispatcher,
                                                          const Published<TlsMaterial>* tls,
                                                          ProtocolChooser choose_protocol,
                                                          const Limits& limits,
                                                          std::size_t processors);
  // Closes every connection. Calls that are still queued find that their callers have gone.
  ~FrontDoor();

  // These take non-blocking connections, on any thread.
  void ServeLocal(Descriptor connection);
  void ServeRemote(Descriptor connection);

  StandardServices& standard_services() { return standard_services_; }
  // Whether every loop has had a turn since this was last asked.
  bool TakePulse();

 private:
  struct Loop {
    Descriptor epoll;
    Descriptor wake_up;  // An eventfd, for a pulse or the stop.
    std::atomic<bool> has_woken = true;
    std::thread thread;
  };

  FrontDoor(Dispatcher& dispatcher, const Published<TlsMaterial>* tls,
            ProtocolChooser choose_protocol, const Limits& limits);

  void Add(std::shared_ptr<Connection> connection);
  void Place(Connection& connection, bool heavy);
  void Remove(Connection& connection);
  void Serve(Loop& loop, bool heavy);

  StandardServices standard_services_;
  Site site_;
  Descriptor timer_;        // Each second, for the lobbies.
  std::deque<Loop> loops_;  // The first is the light callers'.
  std::atomic<std::size_t> heavy_moves_ = 0;
  std::atomic<bool> stopping_ = false;
  std::mutex mutex_;
  std::unordered_map<Connection*, std::shared_ptr<Connection>> connections_;
};

// `limits`, with no more connections than this process has descriptors for.
Limits FitToOpenFiles(Limits limits, std::size_t listeners);

}  // namespace mortise::server
