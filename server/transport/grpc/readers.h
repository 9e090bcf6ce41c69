// The threads that serve the completion queue.
//
// Threads that wait on one queue wake each other several times a call, which can cost more than a
// signature does. So one serves alone until it has been busy for two milliseconds, with many calls
// or with a slow one, and only then do the others join it for a while.
#pragma once

#include <grpcpp/completion_queue.h>

#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <thread>
#include <vector>

namespace mortise::server {

// A tag on the completion queue.
class Event {
 public:
  virtual void Complete(bool ok) = 0;

 protected:
  ~Event() = default;
};

class Readers {
 public:
  Readers(grpc::CompletionQueue& queue, std::size_t threads);
  // Shuts the queue down, and completes what is left on it.
  ~Readers();

 private:
  void Lead();
  void CallForHelp();
  void Help();

  grpc::CompletionQueue& queue_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t calls_for_help_ = 0;
  bool closing_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace mortise::server
