#include "server/dispatch/queues.h"

#include <gtest/gtest.h>

#include <future>

namespace mortise::server {
namespace {

using namespace std::chrono_literals;

TEST(WorkQueuesTest, AFullQueueRefusesWorkAndHoldsUpNoOther) {
  std::promise<void> started;
  std::promise<void> release;
  std::promise<void> other_ran;
  WorkQueues queues(1, 2);
  WorkQueue& slow = queues[Queue::kBackground];
  ASSERT_TRUE(slow.Submit(0, [&] {
    started.set_value();
    release.get_future().wait();
  }));
  started.get_future().wait();
  EXPECT_TRUE(slow.Submit(WorkQueue::kMaxBytes, [] {}));
  EXPECT_FALSE(slow.Submit(1, [] {}));
  EXPECT_TRUE(slow.Submit(0, [] {}));
  EXPECT_FALSE(slow.Submit(0, [] {}));

  EXPECT_TRUE(queues[Queue::kBulk].Submit(0, [&] { other_ran.set_value(); }));
  EXPECT_EQ(other_ran.get_future().wait_for(60s), std::future_status::ready);
  release.set_value();
}

}  // namespace
}  // namespace mortise::server
