#include "server/base/outbox.h"

#include <algorithm>
#include <utility>

namespace mortise::server {

Outbox::Outbox(std::size_t max_bytes, Deliver deliver)
    : max_bytes_(max_bytes), deliver_(std::move(deliver)) {}

Outbox::~Outbox() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  work_.notify_one();
  thread_.join();
}

void Outbox::Post(std::string message) {
  {
    const std::lock_guard lock(mutex_);
    while (!waiting_.empty() && waiting_bytes_ + message.size() > max_bytes_) {
      waiting_bytes_ -= waiting_.front().size();
      waiting_.pop_front();
      ++dropped_;
    }
    waiting_bytes_ += message.size();
    waiting_.push_back(std::move(message));
    ++posted_;
  }
  work_.notify_one();
}

bool Outbox::Flush(Clock::duration patience, Clock::duration stall) {
  const Clock::time_point end = Clock::now() + patience;
  std::unique_lock lock(mutex_);
  for (const std::uint64_t last = posted_; settled_ < last;) {
    const Clock::time_point now = Clock::now();
    const Clock::time_point deadline = std::min(end, (delivering_ ? delivery_start_ : now) + stall);
    if (now >= deadline) return false;
    progress_.wait_until(lock, deadline);
  }
  return true;
}

std::uint64_t Outbox::dropped() const {
  const std::lock_guard lock(mutex_);
  return dropped_;
}

void Outbox::Serve() {
  std::unique_lock lock(mutex_);
  for (std::uint64_t last_delivered = 0;;) {
    work_.wait(lock, [this] { return closing_ || !waiting_.empty(); });
    if (closing_) return;
    const std::string message = std::move(waiting_.front());
    waiting_.pop_front();
    waiting_bytes_ -= message.size();
    const std::uint64_t number = posted_ - waiting_.size();
    delivering_ = true;
    delivery_start_ = Clock::now();

    lock.unlock();
    const bool delivered = deliver_(message, number - last_delivered - 1);
    lock.lock();

    delivering_ = false;
    settled_ = number;
    if (delivered) {
      last_delivered = number;
    } else {
      ++dropped_;
    }
    progress_.notify_all();
  }
}

}  // namespace mortise::server
