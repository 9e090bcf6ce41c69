#include "server/access/rate_limiter.h"

#include <gtest/gtest.h>

#include <random>

#include "server/access/rules.h"

namespace mortise::server {
namespace {

TEST(RateLimiterTest, GivesTheRateAndOneSecondMore) {
  std::mt19937 chance(1);
  for (const std::size_t rate : {1, 3, 1000, 250'000}) {
    RateLimiter limiter;
    const RateLimiter::Clock::time_point start(std::chrono::hours(1));
    std::size_t granted = 0;
    for (int tick = 0; tick <= 1000; ++tick) {
      const auto now = start + tick * std::chrono::milliseconds(10);
      granted += limiter.Take("noisy", rate, rate + chance() % 100, now);
      ASSERT_EQ(limiter.Take("caller " + std::to_string(tick), rate, 1, now), 1U);
    }
    EXPECT_EQ(granted, 11 * rate);
    EXPECT_EQ(limiter.Take("noisy", rate, 1, start), 0U) << "an earlier time earns nothing";
    EXPECT_EQ(limiter.Take("noisy", rate, 9 * rate, start + std::chrono::hours(1)), rate);
  }
}

TEST(RateLimiterTest, TheMostGenerousRuleCounts) {
  const auto rate_under = [](const std::vector<std::optional<std::size_t>>& rates) {
    std::vector<Rule> rules;
    rules.reserve(rates.size());
    for (const std::optional<std::size_t>& rate : rates)
      rules.push_back({{"user:0"}, {}, {}, rate});
    return Rules(rules, 50).For({{"user:0"}, "user:root", true}).rate();
  };
  EXPECT_EQ(rate_under({}), 50U);
  EXPECT_EQ(rate_under({std::nullopt, 5}), 5U);
  EXPECT_EQ(rate_under({5, 80, 7}), 80U);
  EXPECT_EQ(rate_under({5, 0, 7}), 0U);
}

}  // namespace
}  // namespace mortise::server
