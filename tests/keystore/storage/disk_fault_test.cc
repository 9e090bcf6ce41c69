// Full, read-only and failing disks, and power cuts, at every step of every change.
#include <filesystem>

#include "tests/keystore/support/store_test.h"

namespace mortise::test {
namespace {

using testing::AnyOf;
using testing::HasSubstr;
using State = FaultyDisk::State;
using Loss = FaultyDisk::Loss;

class DiskFaultTest : public StoreTest {
 protected:
  void SetUp() override {
    StoreTest::SetUp();
    ASSERT_OK(Create("bystander", "hmac-sha256"));
    bystander_mac_ = Mac("bystander");
    ASSERT_OK(Create("k", "hmac-sha256"));
    ASSERT_OK(Rotate("k"));
    ASSERT_OK(SetState("k", 1, "DISABLED"));
    pristine_ = ReadFile(store_file());
  }

  // What the keys look like from outside, to a call that reads the disk and to one that may not.
  std::string Observe() {
    std::string seen;
    for (const char* name : {"k", "new"}) {
      const auto use = Call(&Crypto::Mac, Ref(name));
      seen += Concat(name, ": ", keystore::ReasonOf(use), " at ", use.response.version(), ",");
      const auto listed = Call(&Keys::ListKeyVersions, "name: ", Literal(name));
      for (const auto& version : listed.response.versions()) seen += Concat(" ", version.state());
      seen += Concat(" ", keystore::ReasonOf(listed), "; ");
    }
    EXPECT_EQ(Mac("bystander"), bystander_mac_);
    return seen + Concat(stats().keys, " keys");
  }

  void Reset() {
    store_.reset();
    disk_.CutPower(Loss::kNothing);
    std::filesystem::remove(store_file() + "-journal");
    WriteFile(store_file(), pristine_);
    ASSERT_OK(Open());
  }

  // Runs each change with each of its steps failing in turn, until one has no step left to fail.
  void FailEachStep(State state, bool lasting,
                    const std::function<void(const std::function<absl::Status()>& retry)>& then) {
    const std::function<absl::Status()> changes[] = {
        [&] { return Create("new", "hmac-sha256"); },
        [&] { return Rotate("k", "expected_latest_version: 2"); },
        [&] { return SetState("k", 1, "DESTROYED"); }, [&] { return Delete("k"); }};
    for (const auto& change : changes) {
      Reset();
      before_ = Observe();
      ASSERT_OK(change());
      after_ = Observe();
      ASSERT_NE(before_, after_);
      int step = 0;
      do {
        SCOPED_TRACE(Concat("to reach ", after_, ", failing step ", step));
        Reset();
        Observe();  // Fills the cache.
        disk_.FailAfter(step++, state, lasting);
        acknowledged_ = change().ok();
        const bool failed = disk_.has_failed();
        if (!failed) disk_.Set(State::kHealthy);
        EXPECT_NE(acknowledged_, failed);
        then(change);
      } while (!acknowledged_ && !HasFailure());
      EXPECT_GT(step, 10);
    }
  }

  std::string ExpectWholeOrNothing() {
    std::string seen = Observe();
    EXPECT_THAT(seen, AnyOf(after_, acknowledged_ ? after_ : before_));
    return seen;
  }

  std::string bystander_mac_, pristine_, before_, after_;
  bool acknowledged_ = false;
};

TEST_F(DiskFaultTest, PowerCutKeepsEveryAcknowledgedChange) {
  for (const Loss loss : {Loss::kNothing, Loss::kAllUnsynced, Loss::kSomeSectors}) {
    FailEachStep(State::kDead, /*lasting=*/true, [&](const auto& /*retry*/) {
      store_.reset();
      disk_.CutPower(loss);
      ASSERT_OK(Open());
      ExpectWholeOrNothing();
      EXPECT_THAT(Sql("PRAGMA integrity_check"), testing::ElementsAre("ok"));
    });
  }
}

TEST_F(DiskFaultTest, AfterAFailedChangeMemoryAndDiskAgreeAndARetryWorks) {
  for (const State state : {State::kFull, State::kReadOnly, State::kDead}) {
    for (const bool lasting : {false, true}) {
      FailEachStep(state, lasting, [&](const auto& retry) {
        const std::string while_failing = ExpectWholeOrNothing();
        disk_.Set(State::kHealthy);
        if (while_failing == before_) {
          EXPECT_OK(retry());
        }
        EXPECT_EQ(Observe(), after_);
        ASSERT_OK(Open());
        EXPECT_EQ(Observe(), after_);
      });
    }
  }
}

TEST_F(DiskFaultTest, StartsOnAnUnwritableDiskWhereverACrashLeftTheJournal) {
  int half_written = 0;
  for (const State state : {State::kFull, State::kReadOnly}) {
    FailEachStep(State::kDead, /*lasting=*/true, [&](const auto& /*retry*/) {
      store_.reset();
      disk_.CutPower(Loss::kNothing);
      const std::string crashed = ReadFile(store_file());
      if (crashed != pristine_ && std::filesystem::exists(store_file() + "-journal"))
        ++half_written;

      disk_.Set(state);
      ASSERT_OK(Open());
      const std::string seen = ExpectWholeOrNothing();
      const std::string label = "labels { key: 'a' value: 'b' }";
      EXPECT_FALSE(Update("bystander", "labels", label).ok());
      EXPECT_EQ(Observe(), seen);
      EXPECT_TRUE(ReadFile(store_file()) == crashed);

      disk_.Set(State::kHealthy);
      EXPECT_OK(Update("bystander", "labels", label));
      EXPECT_OK(Update("bystander", "labels"));
      ASSERT_OK(Open());
      EXPECT_EQ(Observe(), seen);
    });
  }
  EXPECT_GT(half_written, 20);
}

TEST_F(DiskFaultTest, SaysWhyAChangeFailedAndWhenItIsOver) {
  disk_.Set(State::kFull);
  EXPECT_REASON(Delete("k"), "DISK_FULL");
  EXPECT_FALSE(stats().writable);
  disk_.Set(State::kReadOnly);
  ASSERT_OK(Open());
  EXPECT_FALSE(stats().writable);
  EXPECT_REASON(Delete("k"), "STORE_READ_ONLY");
  EXPECT_EQ(stats().write_failures_total, 1);
  disk_.Set(State::kHealthy);
  EXPECT_OK(Delete("k"));
  EXPECT_TRUE(stats().writable);
  EXPECT_THAT(log(), testing::AllOf(HasSubstr("no room"), HasSubstr("takes changes again")));
}

TEST_F(DiskFaultTest, InterruptedInitLeavesNoStoreAndCanBeRepeated) {
  store_.reset();
  int step = 0;
  for (bool made = false; !made; ++step) {
    std::filesystem::remove_all(options_.data_dir);
    std::filesystem::remove(options_.key_file);
    disk_.FailAfter(step, State::kDead, /*lasting=*/true);
    made = Init().ok();
    disk_.CutPower(Loss::kSomeSectors);
    if (!made) {
      EXPECT_REASON(Open(), "STORE_NOT_FOUND");
      WriteFile(store_file() + ".new", "what a real cut would have left");
      ASSERT_OK(Init());
    }
    ASSERT_OK(Open());
    EXPECT_OK(Create("k"));
    store_.reset();
  }
  EXPECT_GT(step, 10);
}

}  // namespace
}  // namespace mortise::test
