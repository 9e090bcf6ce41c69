#include <gtest/gtest.h>

#include <future>

#include "mortise/v1/crypto.pb.h"
#include "server/base/log.h"
#include "server/dispatch/queues.h"
#include "server/dispatch/unknown_fields.h"
#include "server/metrics/call_counts.h"

namespace mortise::server {
namespace {

using Verdict = WireScanner::Verdict;
using namespace std::chrono_literals;

// What matters is one direction: whatever protobuf would skip, the scanner must not call clean.
TEST(WireScannerTest, AgreesWithReflectionOnDamagedRequests) {
  const google::protobuf::LogSilencer silence;
  v1::BatchRequest batch;
  v1::SignRequest& sign = *batch.add_operations()->mutable_sign();
  sign.mutable_key()->set_name("key");
  sign.mutable_options()->set_hash(v1::HASH_SHA384);
  batch.add_operations()->mutable_agree()->mutable_kdf()->set_length(300);
  const std::string good = batch.SerializeAsString();
  const WireScanner scanner(batch.GetDescriptor());
  ASSERT_EQ(scanner.Scan(good), Verdict::kClean);

  int with_unknown = 0;
  for (std::size_t position = 0; position < good.size(); ++position) {
    for (int byte = 0; byte < 256; ++byte) {
      std::string bytes = good;
      bytes[position] = static_cast<char>(byte);
      if (!batch.ParseFromString(bytes)) continue;
      const bool unknown = !RefuseUnknownFields(batch).ok();
      with_unknown += unknown;
      if (scanner.Scan(bytes) == Verdict::kClean) {
        EXPECT_FALSE(unknown) << Printable(bytes);
      } else {
        batch.DiscardUnknownFields();
        EXPECT_NE(batch.SerializeAsString(), bytes);
      }
    }
  }
  EXPECT_GT(with_unknown, 100);
}

TEST(WireScannerTest, BoundsDepthAndFields) {
  v1::CreateKeyRequest request;
  v1::KeyPolicy* policy = request.mutable_policy();
  for (int i = 0; i < 200; ++i) policy = policy->mutable_derived()->mutable_policy();
  const WireScanner scanner(request.GetDescriptor());
  EXPECT_EQ(scanner.Scan(request.SerializeAsString()), Verdict::kMalformed);

  std::string empty_names;
  for (std::size_t i = 0; i < WireScanner::kMaxFields; ++i) empty_names += {'\x0a', '\0'};
  EXPECT_EQ(scanner.Scan(empty_names), Verdict::kClean);
  EXPECT_EQ(scanner.Scan(empty_names + empty_names), Verdict::kTooManyFields);
}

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

TEST(CallCountsTest, SumsTheCopiesOfAllThreads) {
  CallCounts counts(2, 3);
  std::vector<std::thread> threads(12);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      counts.AddCall(1, 2, absl::StatusCode::kOk, 25us);
      counts.AddCall(1, 2, absl::StatusCode::kUnauthenticated, 25us + 1ns);
      counts.AddCall(1, 2, absl::StatusCode::kOk, 1h);
    });
  }
  for (std::thread& thread : threads) thread.join();
  const Tally<std::uint64_t> tally = counts.Sum(1, 2).value();
  EXPECT_EQ(tally.calls.front(), 24U);
  EXPECT_EQ(tally.calls.back(), 12U);
  EXPECT_EQ(tally.latencies[0], 12U);
  EXPECT_EQ(tally.latencies[1], 12U);
  EXPECT_EQ(tally.latencies.back(), 12U);
  EXPECT_FALSE(counts.Sum(1, std::nullopt));
  EXPECT_FALSE(counts.Sum(0, 2));
}

}  // namespace
}  // namespace mortise::server
