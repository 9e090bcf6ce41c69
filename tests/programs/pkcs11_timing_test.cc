// For ARM64 only. tools/test-targets runs it with FEAT_DIT and without.
#include "tests/support/timing.h"

#include <gtest/gtest.h>

#include "client/pkcs11/library.h"
#include "core/host/processor.h"

namespace mortise::pkcs11 {
namespace {

TEST(Pkcs11TimingTest, EntryPointsSetDitAndGiveTheHostItsOwnBack) {
  test::ClearDit();
  const CK_RV refused = Guarded([] {
    EXPECT_EQ(test::DitIsSet(), test::HasDit());
    static_cast<void>(host::SelectKernelsFromEnvironment());  // As C_Initialize does.
    Refuse(CKR_ARGUMENTS_BAD);
  });
  EXPECT_EQ(refused, CKR_ARGUMENTS_BAD);
  EXPECT_FALSE(test::DitIsSet());

  host::EnableDataIndependentTiming();
  EXPECT_EQ(Guarded([] {}), CKR_OK);
  EXPECT_EQ(test::DitIsSet(), test::HasDit());
}

}  // namespace
}  // namespace mortise::pkcs11
