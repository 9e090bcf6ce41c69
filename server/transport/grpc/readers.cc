#include "server/transport/grpc/readers.h"

#include <chrono>
#include <ctime>
#include <utility>

namespace mortise::server {
namespace {

constexpr int kHelpMilliseconds = 250;

// How busy the calling thread is.
class Load {
 public:
  // True if 2 ms or more have passed since the last verdict, and nine tenths of that were work.
  bool IsHigh() {
    const auto now = std::chrono::steady_clock::now();
    if (now - since_ < std::chrono::milliseconds(2)) return false;
    const auto before = std::exchange(worked_, TimeAtWork());
    return 10 * (worked_ - before) > 9 * (now - std::exchange(since_, now));
  }

 private:
  static std::chrono::nanoseconds TimeAtWork() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  }

  std::chrono::steady_clock::time_point since_ = std::chrono::steady_clock::now();
  std::chrono::nanoseconds worked_ = TimeAtWork();
};

}  // namespace

Readers::Readers(grpc::CompletionQueue& queue, std::size_t threads) : queue_(queue) {
  threads_.emplace_back([this] { Lead(); });
  while (threads_.size() < threads) threads_.emplace_back([this] { Help(); });
}

Readers::~Readers() {
  queue_.Shutdown();
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Readers::Lead() {
  Load load;
  void* tag = nullptr;
  for (bool ok = false; queue_.Next(&tag, &ok);) {
    // Asked on both sides, so that a long sleep does not hide a slow call.
    if (load.IsHigh()) CallForHelp();
    static_cast<Event*>(tag)->Complete(ok);
    if (load.IsHigh()) CallForHelp();
  }
}

void Readers::CallForHelp() {
  const std::lock_guard lock(mutex_);
  ++calls_for_help_;
  changed_.notify_all();
}

void Readers::Help() {
  for (std::size_t answered = 0;;) {
    {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return closing_ || calls_for_help_ != answered; });
      if (closing_) return;
      answered = calls_for_help_;
    }
    const gpr_timespec end = gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC),
                                          gpr_time_from_millis(kHelpMilliseconds, GPR_TIMESPAN));
    void* tag = nullptr;
    for (bool ok = false; queue_.AsyncNext(&tag, &ok, end) == grpc::CompletionQueue::GOT_EVENT;) {
      static_cast<Event*>(tag)->Complete(ok);
    }
  }
}

}  // namespace mortise::server
