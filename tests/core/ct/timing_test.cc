// tools/test-targets runs these on a processor with FEAT_DIT, and on one without, where touching
// the bit would fault.
#include "core/host/timing.h"

#include <gtest/gtest.h>

#include <csignal>
#include <cstdlib>
#include <thread>

#include "core/host/processor.h"
#include "tests/support/timing.h"

#if defined(__aarch64__)
namespace mortise::test {
namespace {

TEST(TimingTest, SelectingKernelsSetsDitWhateverIsMasked) {
  for (const auto& [name, value] : {std::pair("MORTISE_PORTABLE", "1"),
                                    {"MORTISE_MASK_FEATURES", "neon,arm-aes"},
                                    {"MORTISE_MASK_FEATURES", "unknown"},
                                    {"MORTISE_PORTABLE", "0"}}) {
    ClearDit();
    setenv(name, value, /*replace=*/1);
    static_cast<void>(host::SelectKernelsFromEnvironment());
    unsetenv(name);
    EXPECT_EQ(DitIsSet(), HasDit()) << name << "=" << value;
  }
}

TEST(TimingTest, DitReachesNewThreadsAndOutlastsASignal) {
  ClearDit();
  host::EnableDataIndependentTiming();
  bool in_thread = false;
  std::thread([&] { std::thread([&] { in_thread = DitIsSet(); }).join(); }).join();
  EXPECT_EQ(in_thread, HasDit());

  const auto before = std::signal(SIGUSR1, [](int /*signal*/) { ClearDit(); });
  std::raise(SIGUSR1);
  std::signal(SIGUSR1, before);
  EXPECT_EQ(DitIsSet(), HasDit());
}

TEST(TimingTest, AScopeLeavesDitAsItFoundIt) {
  ClearDit();
  {
    const host::DataIndependentTiming outer;
    EXPECT_EQ(DitIsSet(), HasDit());
    {
      const host::DataIndependentTiming inner;
    }
    EXPECT_EQ(DitIsSet(), HasDit());
  }
  EXPECT_FALSE(DitIsSet());
}

}  // namespace
}  // namespace mortise::test
#endif
