#include "server/metrics/call_counts.h"

#include <gtest/gtest.h>

#include <thread>

namespace mortise::server {
namespace {

using namespace std::chrono_literals;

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
