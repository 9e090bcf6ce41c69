#include "server/dispatch/queues.h"

#include <sys/resource.h>

#include <algorithm>

namespace mortise::server {
namespace {

constexpr std::size_t kReadThreads = 2;
constexpr std::size_t kDiskThreads = 4;
constexpr std::size_t kLoginThreads = 16;  // As many logins can share a commit.
// Not the lowest priority: this work also takes the store's write lock, which others wait for.
constexpr int kBackgroundNiceness = 10;

}  // namespace

std::string_view NameOf(Queue queue) {
  constexpr std::string_view kNames[] = {"fast", "read", "bulk", "disk", "login", "background"};
  return kNames[static_cast<std::size_t>(queue)];
}

WorkQueue::WorkQueue(std::size_t threads, std::size_t max_waiting, int niceness)
    : max_waiting_(max_waiting) {
  while (threads_.size() < threads) threads_.emplace_back([this, niceness] { Serve(niceness); });
}

WorkQueue::~WorkQueue() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

bool WorkQueue::Submit(std::size_t bytes, std::function<void()> work) {
  {
    const std::lock_guard lock(mutex_);
    if (jobs_.size() >= max_waiting_ || bytes_ + bytes > kMaxBytes) return false;
    jobs_.push_back({bytes, std::move(work)});
    bytes_ += bytes;
  }
  changed_.notify_one();
  return true;
}

std::size_t WorkQueue::waiting() {
  const std::lock_guard lock(mutex_);
  return jobs_.size();
}

void WorkQueue::Serve(int niceness) {
  // On Linux a priority belongs to a thread, and 0 stands for this one.
  if (niceness != 0) setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + niceness);
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return closing_ || !jobs_.empty(); });
    if (jobs_.empty()) return;
    const Job job = std::move(jobs_.front());
    jobs_.pop_front();
    bytes_ -= job.bytes;
    lock.unlock();
    job.work();
  }
}

WorkQueues::WorkQueues(std::size_t processors, std::size_t max_waiting)
    : queues_{{{kReadThreads, max_waiting},
               {processors, max_waiting},
               {kDiskThreads, max_waiting},
               {kLoginThreads, max_waiting},
               {std::max<std::size_t>(processors / 2, 1), max_waiting, kBackgroundNiceness}}} {}

}  // namespace mortise::server
