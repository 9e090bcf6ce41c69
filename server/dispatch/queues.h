// Threads for slow work, each kind with its own queue, so that none can hold up another.
#pragma once

#include <array>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <string_view>
#include <thread>
#include <vector>

#include "absl/status/status.h"

namespace mortise::server {

// In the order of how long their work may take.
enum class Queue {
  kFast,        // No queue: the call runs on the thread that submitted it.
  kRead,        // Reads the store, and so may wait for one write, but not for a queue of them.
  kBulk,        // Milliseconds of arithmetic: big batches and messages, RSA, lists.
  kDisk,        // Waits for a durable write.
  kLogin,       // A pairing between two durable writes, which many logins share.
  kBackground,  // Seconds of arithmetic, at a low priority: generating an RSA key.
};

inline constexpr std::array kWorkQueues = {Queue::kRead, Queue::kBulk, Queue::kDisk, Queue::kLogin,
                                           Queue::kBackground};
std::string_view NameOf(Queue queue);

// Threads that take work from a bounded queue.
class WorkQueue {
 public:
  static constexpr std::size_t kMaxBytes = 32 << 20;

  WorkQueue(std::size_t threads, std::size_t max_waiting, int niceness = 0);
  // Runs what is still waiting.
  ~WorkQueue();

  // `bytes` is the memory that the work holds. False if the queue is full.
  [[nodiscard]] bool Submit(std::size_t bytes, std::function<void()> work);
  std::size_t waiting();

 private:
  struct Job {
    std::size_t bytes;
    std::function<void()> work;
  };

  void Serve(int niceness);

  const std::size_t max_waiting_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job> jobs_;
  std::size_t bytes_ = 0;
  bool closing_ = false;
  std::vector<std::thread> threads_;
};

class WorkQueues {
 public:
  WorkQueues(std::size_t processors, std::size_t max_waiting);

  // One of kWorkQueues.
  WorkQueue& operator[](Queue queue) { return queues_[static_cast<std::size_t>(queue) - 1]; }

 private:
  std::array<WorkQueue, kWorkQueues.size()> queues_;
};

}  // namespace mortise::server
