// Delivers messages from a thread of its own, so that a receiver that has stalled holds up nobody.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

namespace mortise::server {

// Thread-safe. Messages arrive in order. Once `max_bytes` of them wait, the oldest are dropped.
class Outbox {
 public:
  using Clock = std::chrono::steady_clock;
  // May block for ever. `missed` counts the messages dropped since the last that was delivered.
  // Returns false if this one is lost too.
  using Deliver = std::function<bool(const std::string& message, std::uint64_t missed)>;

  // The thread inherits the caller's signal mask.
  Outbox(std::size_t max_bytes, Deliver deliver);
  // Waits for the delivery in progress, so an outbox whose receiver can stall is never destroyed.
  ~Outbox();

  // Never waits.
  void Post(std::string message);
  // Waits until all that was posted so far has left, and says if it has. Gives up after `patience`,
  // or once a single delivery has lasted for `stall`.
  bool Flush(Clock::duration patience, Clock::duration stall);

  std::uint64_t dropped() const;

 private:
  void Serve();

  const std::size_t max_bytes_;
  const Deliver deliver_;

  mutable std::mutex mutex_;
  std::condition_variable work_, progress_;
  std::deque<std::string> waiting_;
  std::size_t waiting_bytes_ = 0;
  // Messages are numbered from 1. Each up to `settled_` is delivered or dropped.
  std::uint64_t posted_ = 0, settled_ = 0;
  std::uint64_t dropped_ = 0;
  Clock::time_point delivery_start_;
  bool delivering_ = false, closing_ = false;

  std::thread thread_{&Outbox::Serve, this};
};

}  // namespace mortise::server
