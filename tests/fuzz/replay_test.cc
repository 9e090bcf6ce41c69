// Each target on its seeds, and on a few seeded mutations of those.
#include <google/protobuf/stubs/logging.h>
#include <gtest/gtest.h>

#include "tests/fuzz/targets.h"
#include "tests/support/bytes.h"

namespace mortise::test {
namespace {

TEST(FuzzTest, SeedsGetPastTheOuterChecksAndTheirMutationsDoNoHarm) {
  const google::protobuf::LogSilencer silence;
  SeededRandom random;
  for (const FuzzTarget* target : kFuzzTargets) {
    const std::vector<std::string> seeds = target->seeds();
    for (std::size_t i = 0; i < seeds.size(); ++i) {
      EXPECT_TRUE(target->run(seeds[i])) << target->name << ", seed " << i;
    }
    for (int i = 0; i < 300; ++i) {
      std::string input = seeds[random.Below(seeds.size())];
      input[random.Below(input.size())] = static_cast<char>(random.Below(256));
      if (i % 4 == 0) input.resize(random.Below(input.size()));
      target->run(input);
    }
  }
}

}  // namespace
}  // namespace mortise::test
