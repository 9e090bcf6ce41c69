#include "server/dispatch/queues.h"

#include <algorithm>

namespace mortise::server {
namespace {

constexpr std::size_t kReadThreads = 2;
constexpr std::size_t kDiskThreads = 16;   // As many certificates can share a commit.
constexpr std::size_t kLoginThreads = 16;  // As many logins can share a commit.

}  // namespace

std::string_view NameOf(Queue queue) {
  constexpr std::string_view kNames[] = {"fast", "read", "bulk", "disk", "login", "background"};
  return kNames[static_cast<std::size_t>(queue)];
}

WorkQueue::WorkQueue(std::size_t threads, ThreadRole role) : usual_threads_(threads) {
  while (threads_.size() <= threads) threads_.emplace_back([this, role] { Serve(role); });
}

void WorkQueue::Close() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
  threads_.clear();
}

void WorkQueue::Submit(const Account& owner, Claim place, std::function<void()> work, Call* call) {
  std::unique_lock lock(mutex_);
  if (closing_) {
    lock.unlock();
    return work();
  }
  auto line = std::find_if(lines_.begin(), lines_.end(),
                           [&](const Line& other) { return other.owner == &owner; });
  if (line == lines_.end()) line = lines_.insert(lines_.end(), Line{&owner});
  line->waiting.push_back({std::move(place), std::move(work), call});
  ++waiting_;
  const bool may_begin = running_ < usual_threads_ || line->running == 0;
  lock.unlock();
  if (may_begin) changed_.notify_one();
}

bool WorkQueue::HasIdleThread() {
  const std::lock_guard lock(mutex_);
  return running_ + waiting_ < usual_threads_;
}

std::list<WorkQueue::Line>::iterator WorkQueue::NextLine(bool only_calls) {
  auto next = lines_.end();
  for (auto line = lines_.begin(); line != lines_.end(); ++line) {
    if (line->waiting.empty() || (only_calls && line->waiting.front().call == nullptr)) continue;
    if (line->running == 0) return line;
    if (next == lines_.end() || line->running < next->running) next = line;
  }
  // The thread that takes calls over is running already.
  return running_ < usual_threads_ + (only_calls ? 1 : 0) ? next : lines_.end();
}

std::function<void()> WorkQueue::Advance(std::list<Line>::iterator line) {
  std::function<void()> work = std::move(line->waiting.front().work);
  line->waiting.pop_front();
  lines_.splice(lines_.end(), lines_, line);
  --waiting_;
  return work;
}

Call* WorkQueue::TakeOver() {
  const std::lock_guard lock(mutex_);
  const auto line = NextLine(/*only_calls=*/true);
  if (line == lines_.end() || running_ + waiting_ <= usual_threads_) return nullptr;
  Call* const call = line->waiting.front().call;
  Advance(line);
  if (line->running == 0 && line->waiting.empty()) lines_.erase(line);
  return call;
}

void WorkQueue::Serve(ThreadRole role) {
  SetThreadRole(role);
  std::unique_lock lock(mutex_);
  while (true) {
    const auto line = NextLine();
    if (line == lines_.end()) {
      // What still waits is left to the threads that are running.
      if (closing_) return;
      changed_.wait(lock);
      continue;
    }
    std::function<void()> work = Advance(line);
    ++line->running;
    ++running_;
    lock.unlock();
    std::exchange(work, nullptr)();
    lock.lock();
    --running_;
    if (--line->running == 0 && line->waiting.empty()) lines_.erase(line);
  }
}

WorkQueues::WorkQueues(std::size_t processors)
    : queues_{WorkQueue(kReadThreads), WorkQueue(processors, ThreadRole::kHeavyWork),
              WorkQueue(kDiskThreads), WorkQueue(kLoginThreads, ThreadRole::kHeavyWork),
              WorkQueue(std::max<std::size_t>(processors / 2, 1), ThreadRole::kBackground)} {}

}  // namespace mortise::server
