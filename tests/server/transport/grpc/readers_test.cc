#include "server/transport/grpc/readers.h"

#include <grpcpp/alarm.h>
#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <deque>
#include <functional>
#include <optional>
#include <set>
#include <utility>

namespace mortise::server {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

class Task final : public Event {
 public:
  Task(grpc::CompletionQueue& queue, std::function<void()> work) : work_(std::move(work)) {
    alarm_.Set(&queue, gpr_inf_past(GPR_CLOCK_MONOTONIC), static_cast<Event*>(this));
  }
  void Await() const {
    while (!done_) std::this_thread::sleep_for(1ms);
  }

 private:
  void Complete(bool /*ok*/) override {
    work_();
    done_ = true;
  }

  std::function<void()> work_;
  grpc::Alarm alarm_;
  std::atomic<bool> done_ = false;
};

class ReadersTest : public testing::Test {
 protected:
  Task& Post(std::function<void()> work) { return tasks.emplace_back(queue, std::move(work)); }

  std::size_t ThreadsOfSparseCalls() {
    std::set<std::thread::id> threads;
    for (int i = 0; i < 20; ++i) {
      std::this_thread::sleep_for(5ms);
      Post([&] { threads.insert(std::this_thread::get_id()); }).Await();
    }
    return threads.size();
  }

  // Posts pairs of slow calls until two of them overlap.
  bool SlowCallsOverlap() {
    std::atomic<int> running = 0;
    std::atomic<bool> overlapped = false;
    const auto slow = [&] {
      if (++running > 1) overlapped = true;
      for (const auto end = Clock::now() + 3ms; Clock::now() < end;) continue;
      --running;
    };
    for (const auto end = Clock::now() + 60s; !overlapped && Clock::now() < end;) {
      const Task &first = Post(slow), &second = Post(slow);
      first.Await();
      second.Await();
    }
    return overlapped;
  }

  grpc::CompletionQueue queue;
  std::deque<Task> tasks;
  std::optional<Readers> readers{std::in_place, queue, 4};
};

TEST_F(ReadersTest, OneThreadServesSparseCalls) { EXPECT_EQ(ThreadsOfSparseCalls(), 1U); }

TEST_F(ReadersTest, OthersJoinEachTimeThatItIsBusy) {
  EXPECT_TRUE(SlowCallsOverlap());
  std::this_thread::sleep_for(1s);
  EXPECT_EQ(ThreadsOfSparseCalls(), 1U);
  EXPECT_TRUE(SlowCallsOverlap());
}

TEST_F(ReadersTest, CompletesWhatIsLeftAtTheEnd) {
  std::atomic<int> completed = 0;
  for (int i = 0; i < 100; ++i) Post([&] { ++completed; });
  readers.reset();
  EXPECT_EQ(completed, 100);
}

}  // namespace
}  // namespace mortise::server
