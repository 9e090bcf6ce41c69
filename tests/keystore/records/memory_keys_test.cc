#include "keystore/records/memory_keys.h"

#include <gtest/gtest.h>

#include "keystore/base/limits.h"

namespace mortise::keystore {
namespace {

// Adds keys until it is refused, and gives their number.
std::size_t TakeWholeShare(MemoryKeys& keys, const std::string& owner) {
  const MemoryRecords empty{"", {}, Deadline::After(3'600'000'000), owner};
  std::size_t count = 0;
  for (; count <= kMaxMemoryKeys; ++count) {
    Change change;
    change.keys.push_back({owner + "/" + std::to_string(count), "sealed", std::nullopt, ""});
    if (!keys.Commit(change.keys[0].name, empty, change).ok()) break;
  }
  return count;
}

TEST(MemoryKeysTest, ALoneCallerGetsTheLimitAndLeavesSomeForOthers) {
  MemoryKeys keys;
  EXPECT_EQ(TakeWholeShare(keys, "first"), 10'000U);
  EXPECT_EQ(TakeWholeShare(keys, "second"), 2'500U);
  for (int i = 0; i < 50; ++i) EXPECT_GE(TakeWholeShare(keys, std::to_string(i)), 19U);
  for (int i = 50; i < 200; ++i) TakeWholeShare(keys, std::to_string(i));
  Stats stats;
  keys.AddStats(stats);
  EXPECT_EQ(stats.memory_only_keys, 15'000U);
}

}  // namespace
}  // namespace mortise::keystore
