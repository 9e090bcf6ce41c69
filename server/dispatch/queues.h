// Threads for slow work, each kind with its own queue, so that none can hold up another.
#pragma once

#include <array>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <string_view>
#include <thread>
#include <vector>

#include "server/base/system.h"
#include "server/dispatch/shares.h"

namespace mortise::server {

class Call;

// In the order of how long their work may take.
enum class Queue {
  kFast,        // No queue: the call runs on the thread that submitted it.
  kRead,        // Reads the store, and so may wait for one write, but not for a queue of them.
  kBulk,        // Milliseconds of arithmetic: big batches and messages, RSA, lists.
  kDisk,        // Waits for a durable write.
  kLogin,       // A pairing between two durable writes, which many logins share.
  kBackground,  // Seconds of arithmetic, at a low priority: generating RSA, SLH-DSA signing.
};

inline constexpr std::array kWorkQueues = {Queue::kRead, Queue::kBulk, Queue::kDisk, Queue::kLogin,
                                           Queue::kBackground};
std::string_view NameOf(Queue queue);

constexpr Resource PlacesIn(Queue queue) {
  return static_cast<Resource>(static_cast<int>(Resource::kReadQueue) + static_cast<int>(queue) -
                               static_cast<int>(Queue::kRead));
}

// Threads that take each caller's work in turn. One more thread serves only callers who have
// nothing running, so that a lone caller can use all of `threads` and still keep nobody waiting.
class WorkQueue {
 public:
  explicit WorkQueue(std::size_t threads, ThreadRole role = ThreadRole::kStore);
  ~WorkQueue() { Close(); }

  // Runs what is still waiting, and ends the threads. Later work runs on the thread that submits
  // it.
  void Close();

  // `place` is given up when the work begins. A `call` lets other work take this over.
  void Submit(const Account& owner, Claim place, std::function<void()> work, Call* call = nullptr);
  // For work that is running. Drops the next job that has a call, whose turn it is and for which no
  // thread is free, and returns that call. Null if there is none.
  Call* TakeOver();
  bool HasIdleThread();

 private:
  struct Job {
    Claim place;
    std::function<void()> work;
    Call* call;
  };
  // One caller's work. It exists while any is waiting or running.
  struct Line {
    const Account* owner;
    std::deque<Job> waiting{};
    std::size_t running = 0;
  };

  void Serve(ThreadRole role);
  std::list<Line>::iterator NextLine(bool only_calls = false);
  // Takes the first job of a line, which goes to the back.
  std::function<void()> Advance(std::list<Line>::iterator line);

  const std::size_t usual_threads_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Line> lines_;  // The one that was served longest ago comes first.
  std::size_t waiting_ = 0;
  std::size_t running_ = 0;
  bool closing_ = false;
  std::vector<std::thread> threads_;
};

class WorkQueues {
 public:
  explicit WorkQueues(std::size_t processors);
  // Work moves between queues, so all are closed before any is destroyed.
  ~WorkQueues() {
    for (WorkQueue& queue : queues_) queue.Close();
  }

  // One of kWorkQueues.
  WorkQueue& operator[](Queue queue) { return queues_[static_cast<std::size_t>(queue) - 1]; }

 private:
  std::array<WorkQueue, kWorkQueues.size()> queues_;
};

}  // namespace mortise::server
