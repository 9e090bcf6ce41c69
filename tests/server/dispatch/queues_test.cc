#include "server/dispatch/queues.h"

#include <gmock/gmock.h>

#include <future>
#include <thread>

namespace mortise::server {
namespace {

class WorkQueueTest : public testing::Test {
 protected:
  // Keeps a thread of the queue until `release` is set.
  void Occupy(WorkQueue& queue, const Account& owner) {
    std::promise<void> started;
    queue.Submit(owner, {}, [&started, this] {
      started.set_value();
      released.wait();
    });
    started.get_future().wait();
  }

  Shares shares{Limits()};
  Account hog{shares, "hog", Account::Kind::kNamed};
  Account ada{shares, "ada", Account::Kind::kNamed};
  Account bob{shares, "bob", Account::Kind::kNamed};
  std::promise<void> release;
  const std::shared_future<void> released = release.get_future();
};

TEST_F(WorkQueueTest, ACallerWithEveryThreadKeepsNobodyWaiting) {
  WorkQueue queue(2);
  Occupy(queue, hog);
  Occupy(queue, hog);
  queue.Submit(hog, Claim::Ask(hog, Resource::kBulkQueue), [] {});
  std::promise<void> ran;
  queue.Submit(ada, {}, [&] { ran.set_value(); });
  ran.get_future().wait();
  EXPECT_EQ(hog.held(Resource::kBulkQueue), 1U) << "the spare thread is not the hog's";
  release.set_value();
}

TEST_F(WorkQueueTest, CallersTakeTurns) {
  std::string order;
  std::promise<void> go, done;
  WorkQueue queue(1);
  Occupy(queue, hog);
  queue.Submit(ada, {}, [&] { go.get_future().wait(); });
  for (const char letter : std::string("aaabbb")) {
    queue.Submit(letter == 'a' ? ada : bob, {}, [&, letter] {
      order += letter;
      if (order.size() == 6) done.set_value();
    });
  }
  go.set_value();
  done.get_future().wait();
  EXPECT_THAT(order, testing::AnyOf("ababab", "bababa"));
  release.set_value();
}

TEST_F(WorkQueueTest, WorkThatChangesItsQueueDuringAStopStillRuns) {
  std::atomic<int> runs = 0;
  {
    WorkQueues queues(1);
    for (const auto& move :
         {std::pair(Queue::kDisk, Queue::kBackground), std::pair(Queue::kBulk, Queue::kRead)}) {
      queues[move.first].Submit(ada, {}, [&, next = move.second] {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        queues[next].Submit(ada, {}, [&] { ++runs; });
      });
    }
  }
  EXPECT_EQ(runs, 2);
}

}  // namespace
}  // namespace mortise::server
