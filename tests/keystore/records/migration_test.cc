// From the store that the first release made to format 2, on disks that fail at every step.
#include <filesystem>

#include "keystore/keyring/keyring.h"
#include "keystore/store/inspection.h"
#include "tests/keystore/support/store_test.h"

namespace mortise::test {
namespace {

class MigrationTest : public StoreTest {
 protected:
  using State = FaultyDisk::State;
  using Loss = FaultyDisk::Loss;

  void SetUp() override {
    StoreTest::SetUp();
    SQLITE_ONLY();
    WriteFile(options_.key_file, ReadFile(MORTISE_FIXTURES "/format-1/root.key"));
    Reset();
    signature_ = Sign();
  }

  void Reset() {
    store_.reset();
    disk_.CutPower(Loss::kNothing);
    std::filesystem::remove(store_file() + "-journal");
    WriteFile(store_file(), released_);
    ASSERT_OK(Open());
  }

  absl::Status Migrate() { return store_->keyring().records().Migrate(); }
  std::string Sign() { return Call(&Crypto::Sign, Ref("ed25519"), "message: 'm'")->signature(); }

  void ExpectWhole() {
    EXPECT_EQ(Sign(), signature_);
    EXPECT_EQ(GetIdentity("site", "eve")->state(), v1::IDENTITY_STATE_REVOKED);
    EXPECT_EQ(Call(&Keys::ListKeys, "")->keys_size(), 15);
    EXPECT_EQ(stats().keys, 15);
  }

  const std::string released_ = ReadFile(MORTISE_FIXTURES "/format-1/data/mortise.db");
  std::string signature_;
};

TEST_F(MigrationTest, SurvivesAPowerCutAtEveryWrite) {
  for (const Loss loss : {Loss::kNothing, Loss::kAllUnsynced, Loss::kSomeSectors}) {
    int step = 0;
    for (bool was_cut = true; was_cut && !HasFailure(); ++step) {
      SCOPED_TRACE(Concat("step ", step));
      Reset();
      disk_.FailAfter(step, State::kDead, /*lasting=*/true);
      const bool acknowledged = Migrate().ok();
      was_cut = disk_.has_failed();
      store_.reset();
      disk_.CutPower(loss);
      ASSERT_OK(Open());
      ExpectWhole();
      EXPECT_TRUE(!acknowledged || stats().format == 2);
      ASSERT_OK(Migrate());
      ExpectWhole();
      EXPECT_THAT(Sql("PRAGMA integrity_check; PRAGMA user_version"),
                  testing::ElementsAre("ok", "2"));
    }
    EXPECT_GT(step, 50);
  }
}

TEST_F(MigrationTest, KeysWorkBeforeItOnADiskThatTakesNoWrites) {
  for (const State state : {State::kFull, State::kReadOnly}) {
    Reset();
    disk_.Set(state);
    ASSERT_OK(Open());
    store_->Maintain();
    ExpectWhole();
    EXPECT_REASON(Create("new"), state == State::kFull ? "DISK_FULL" : "STORE_READ_ONLY");
    EXPECT_OK(Create("passing", "aes256-gcm", "policy { lifetime { seconds: 60 } }"));
    EXPECT_EQ(stats().format, 1);
    EXPECT_TRUE(ReadFile(store_file()) == released_);

    disk_.Set(State::kHealthy);
    EXPECT_OK(Create("new"));
    EXPECT_EQ(stats().format, 2);
  }
}

TEST_F(MigrationTest, KeepsEverySearch) {
  const auto search = [&] {
    auto reader = *store_->keyring().records().Read();
    keystore::Snapshot& rows = reader.snapshot();
    return std::vector{*rows.KeyNames("c", "r", 5), *rows.MarkedKeyNames("mark/certified", "", 9),
                       *rows.KeyNamesWithId(reader.Key("master")->LookupId(), "", 9),
                       *rows.PartNames("site", "mpin/", "mpin0", 9)};
  };
  const auto before = search();
  EXPECT_THAT(before, testing::Each(testing::Not(testing::IsEmpty())));
  ASSERT_OK(Migrate());
  EXPECT_EQ(search(), before);
  EXPECT_EQ(keystore::Inspect(*store_, [](std::string_view /*fault*/) {})->faults, 0);
}

}  // namespace
}  // namespace mortise::test
