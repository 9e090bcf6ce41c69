// The counter's protocol, against swtpm. tests/e2e/keep_the_store/test_rollback.py has what an
// operator sees. MORTISE_CUTS=1000 raises the number of seeded cuts, and leaves no step out.
#include <cstdlib>
#include <filesystem>
#include <optional>

#include "absl/strings/escaping.h"
#include "keystore/base/partial_change.h"
#include "keystore/custody/custody.h"
#include "tests/keystore/support/software_tpm.h"
#include "tests/keystore/support/store_test.h"
#include "tests/support/bytes.h"

namespace mortise::test {
namespace {

using keystore::Custody;
using keystore::GuessBudget;

class RollbackTest : public StoreTest {
 protected:
  void SetUp() override {
    StoreTest::SetUp();
    SQLITE_ONLY();
    const auto lose_power = [this] {
      if (one_supply_) disk_.Set(FaultyDisk::State::kDead);
    };
    tpm_.emplace(folder_, lose_power,
                 [this] { return one_supply_ && disk_cut_ && disk_.has_failed(); });
    options_.tpm = tpm_->tcti();
    ASSERT_OK(Open());
    ASSERT_OK(Create("k", "hmac-sha256"));
    untied_ = Copy();
    ASSERT_OK(AddTpm());
  }

  void TearDown() override {
    store_.reset();
    tpm_.reset();
    StoreTest::TearDown();
  }

  template <class Request, class Response>
  Reply<Response> Ask(absl::Status (Custody::*method)(keystore::Caller&, const Request&, Response&),
                      const std::string& text = "") {
    Request request;
    Parse(text, request);
    Reply<Response> reply;
    reply.status = (store_->custody().*method)(caller_, request, reply.response);
    return reply;
  }
  absl::Status AddTpm() { return Ask(&Custody::AddProtector, "name: 'tpm' tpm {}"); }
  absl::Status RemoveTpm() { return Ask(&Custody::RemoveProtector, "name: 'tpm'"); }
  v1::RollbackState State() { return Ask(&Custody::GetStatus)->rollback_state(); }
  std::vector<std::uint32_t> Indexes() {
    const std::string detail = Ask(&Custody::GetStatus)->rollback_detail();
    std::vector<std::uint32_t> indexes;
    for (std::size_t at = 0; (at = detail.find("0x", at + 1)) != std::string::npos;) {
      indexes.push_back(std::stoul(detail.substr(at), nullptr, 16));
    }
    return indexes;
  }
  absl::Status Recover(const std::string& more = "") {
    store_.reset();
    ASSIGN_OR_RETURN(store_, keystore::KeyStore::OpenSealed(options_));
    return Ask(&Custody::Unseal, "key_file: " + Literal(ReadFile(options_.key_file)) + more);
  }

  // A change that moves the counter, and that can be made again and again.
  absl::Status Mark(int number) {
    return Update("k", "labels", Concat("labels { key: 'n' value: '", number, "' }"));
  }
  int Marked() {
    const auto reply = Get("k");
    const auto& labels = reply->key().labels();
    return labels.contains("n") ? std::stoi(labels.at("n")) : 0;
  }

  std::string Copy() const { return ReadFile(store_file()); }
  absl::Status OpenCopy(const std::string& copy) {
    store_.reset();
    std::filesystem::remove(store_file() + "-journal");
    WriteFile(store_file(), copy);
    return Open();
  }
  void ExpectRefused(const std::string& copy) {
    const std::string current = Copy();
    EXPECT_REASON(OpenCopy(copy), "ROLLED_BACK");
    ASSERT_OK(OpenCopy(current));
  }

  // Cuts the power of the disk and the TPM together, at that step of one of them, or else once
  // `change` is over. Gives whether it was in time. The store must then open by itself.
  bool Cut(bool at_disk, int step, FaultyDisk::Loss loss, const std::function<void()>& change) {
    disk_.FailAfter(at_disk ? step : INT32_MAX, FaultyDisk::State::kDead, /*lasting=*/true);
    if (!at_disk) tpm_->FailAfter(step);
    one_supply_ = disk_cut_ = true;
    change();
    const bool in_time = disk_.has_failed() || tpm_->has_failed();
    disk_.Set(FaultyDisk::State::kDead);
    store_.reset();
    one_supply_ = disk_cut_ = false;
    disk_.CutPower(loss);
    tpm_->Reboot();
    EXPECT_OK(Open()) << (at_disk ? "disk" : "TPM") << " step " << step;
    return in_time;
  }

  // Runs `prepare` and a cut `change` for each step that the change has, or each `stride`th.
  // Gives the number of cuts.
  int CutAtEveryStep(const std::function<void()>& prepare, const std::function<void()>& change,
                     const std::function<void()>& check, int stride = 1) {
    int cuts = 0;
    for (const bool at_disk : {true, false}) {
      for (int step = 0; !HasFailure(); step += stride) {
        prepare();
        const bool in_time = Cut(at_disk, step, FaultyDisk::Loss(step % 3), change);
        if (store_ != nullptr) check();
        if (!in_time) break;
        ++cuts;
      }
    }
    return cuts;
  }

  std::optional<SoftwareTpm> tpm_;
  std::atomic<bool> one_supply_ = false;
  std::atomic<bool> disk_cut_ = false;
  std::string untied_;
};

TEST_F(RollbackTest, EveryRestrictionRefusesTheCopyBeforeIt) {
  ASSERT_OK(Create("realm", "mpin-bls381"));
  const std::vector<std::function<absl::Status()>> restrictions = {
      [&] { return Rotate("k"); },
      [&] { return SetState("k", 1, "DISABLED"); },
      [&] { return SetState("k", 1, "DESTROYED"); },
      [&] { return SetIdentity("realm", "ada", "LOCKED"); },
      [&] { return SetIdentity("realm", "ada", "REVOKED"); },
      [&] {
        return Update("realm", "policy.deletion_protected", "policy {deletion_protected: true}");
      },
      [&] { return Delete("k"); },
      [&] { return Ask(&Custody::RotateRootKey); },
      [&] { return Ask(&Custody::RemoveProtector, "name: 'key-file'"); },
  };
  for (const auto& restrict : restrictions) {
    const std::string before = Copy();
    ASSERT_OK(restrict());
    ExpectRefused(before);
  }
  ExpectRefused(untied_);
}

TEST_F(RollbackTest, UseCreationAndTimersNeverWriteToTheTpm) {
  store_->Maintain();  // The first round after an unseal looks at the storage key.
  const int writes = tpm_->writes();
  const int steps = tpm_->steps();
  ASSERT_OK(Create("data", "aes256-gcm", "policy { rotation_period { seconds: 86400 } }"));
  ASSERT_OK(Rotate("k", "staged: true"));
  ASSERT_OK(SetState("k", 1, "ENABLED"));  // As it is.
  for (int day = 0; day < 3; ++day) {
    EXPECT_OK(Encrypt("data"));
    now_ += kDay;
    store_->Maintain();
  }
  EXPECT_EQ(Primary("data"), 4U);
  EXPECT_EQ(tpm_->steps(), steps);
  ASSERT_OK(Open());
  store_->Maintain();
  EXPECT_EQ(tpm_->writes(), writes);
  ASSERT_OK(Mark(1));
  EXPECT_EQ(tpm_->writes(), writes + 2);
}

TEST_F(RollbackTest, SavingALastUseNeverWritesToTheTpm) {
  const int writes = tpm_->writes();
  const std::string before = Copy();
  Mac("k");
  ASSERT_OK(Open());
  EXPECT_TRUE(
      Call(&Keys::GetKey, "name: 'k' with_status: true")->key().status().has_last_use_time());
  EXPECT_EQ(tpm_->writes(), writes);
  EXPECT_OK(OpenCopy(before));
}

TEST_F(RollbackTest, AStateThatWasPutAsideDoesNotComeBackAtTheSameCount) {
  const std::string before = Copy();
  tpm_->WearOut();
  EXPECT_REASON(Mark(1), "COUNTER_UNAVAILABLE");
  const std::string fork = Copy();
  tpm_->Reboot();
  ASSERT_OK(OpenCopy(before));
  ASSERT_OK(SetState("k", 1, "DISABLED"));
  ExpectRefused(fork);
}

TEST_F(RollbackTest, ARepeatIsNotAcknowledgedUntilTheCounterHasMoved) {
  const std::string before = Copy();
  tpm_->WearOut();
  EXPECT_REASON(SetState("k", 1, "DISABLED"), "COUNTER_UNAVAILABLE");
  EXPECT_REASON(SetState("k", 1, "DISABLED"), "COUNTER_UNAVAILABLE");
  EXPECT_EQ(State(), v1::ROLLBACK_STATE_UNGUARDED);
  ASSERT_OK(Open());
  EXPECT_REASON(SetState("k", 1, "DISABLED"), "COUNTER_UNAVAILABLE");
  tpm_->Reboot();
  ASSERT_OK(SetState("k", 1, "DISABLED"));
  EXPECT_EQ(State(), v1::ROLLBACK_STATE_GUARDED);
  ExpectRefused(before);
}

TEST_F(RollbackTest, AChangeWhoseMoveFailsIsMarkedAsMadeAndItsRepeatIsNot) {
  tpm_->WearOut();
  EXPECT_TRUE(keystore::HasChanged(SetState("k", 1, "DISABLED")));
  EXPECT_FALSE(keystore::MayHaveChanged(SetState("k", 1, "DISABLED")));
}

TEST_F(RollbackTest, AnUnfinishedMoveOpensOnAReadOnlyDiskAndIsFinishedLater) {
  const std::string before = Copy();
  tpm_->WearOut();
  EXPECT_REASON(Mark(1), "COUNTER_UNAVAILABLE");
  tpm_->Reboot();
  disk_.Set(FaultyDisk::State::kReadOnly);
  ASSERT_OK(Open());
  store_->Maintain();
  EXPECT_EQ(Marked(), 1);
  disk_.Set(FaultyDisk::State::kHealthy);
  ASSERT_OK(Open());
  store_->Maintain();
  ExpectRefused(before);
}

TEST_F(RollbackTest, AFailedCommitLeavesTheTpmAlone) {
  const int writes = tpm_->writes();
  disk_.Set(FaultyDisk::State::kFull);
  EXPECT_REASON(Mark(1), "DISK_FULL");
  EXPECT_REASON(Create("k"), "KEY_EXISTS");
  disk_.Set(FaultyDisk::State::kHealthy);
  store_->Maintain();
  EXPECT_EQ(tpm_->writes(), writes);
}

TEST_F(RollbackTest, NoSingleRowOfAnOlderCopyLiftsARestriction) {
  ASSERT_OK(Create("realm", "mpin-bls381"));
  ASSERT_OK(Create("gone"));
  ASSERT_OK(SetIdentity("realm", "ada", "ACTIVE"));
  ASSERT_OK(Ask(&Custody::AddProtector,
                "name: 'spare' key_file: " + Literal("a spare key file, of text and long enough")));
  WriteFile(folder_ + "/old.db", Copy());
  ASSERT_OK(SetState("k", 1, "DISABLED"));
  ASSERT_OK(SetIdentity("realm", "ada", "REVOKED"));
  ASSERT_OK(Delete("gone"));
  ASSERT_OK(Ask(&Custody::RemoveProtector, "name: 'spare'"));
  store_.reset();
  const std::string current = Copy();
  const std::string attach = Concat("ATTACH '", folder_, "/old.db' AS old; ");

  std::vector<std::string> edits = {
      "UPDATE header SET content = (SELECT content FROM old.header)",
      "REPLACE INTO roster SELECT * FROM old.roster; "
      "REPLACE INTO roster_copy SELECT * FROM old.roster_copy",
      "REPLACE INTO keys SELECT * FROM old.keys; REPLACE INTO parts SELECT * FROM old.parts; "
      "DROP TABLE roster; DROP TABLE roster_copy; PRAGMA user_version = 1"};
  for (const char* table : {"keys", "parts", "roster", "roster_copy"}) {
    for (const std::string& row : Sql(Concat(attach, "SELECT rowid FROM old.", table))) {
      edits.push_back(
          Concat("REPLACE INTO ", table, " SELECT * FROM old.", table, " WHERE rowid = ", row));
    }
  }
  int refused = 0;
  int reported = 0;
  for (const std::string& edit : edits) {
    SCOPED_TRACE(edit);
    store_.reset();
    WriteFile(store_file(), current);
    Sql(attach + edit);
    if (const absl::Status opened = Open(); !opened.ok()) {
      EXPECT_REASON(opened, "ROLLED_BACK");
      ++refused;
      continue;
    }
    EXPECT_FALSE(Call(&Crypto::Mac, Ref("k")).ok());
    EXPECT_FALSE(Encrypt("gone").ok());
    EXPECT_NE(GetIdentity("realm", "ada").response.state(), v1::IDENTITY_STATE_ACTIVE);
    EXPECT_EQ(store_->custody().header()->content().protectors_size(), 2);
    reported += State() == v1::ROLLBACK_STATE_DETECTED ? 1 : 0;
  }
  EXPECT_EQ(refused, 3);
  EXPECT_EQ(reported, 4);  // Two records of "k", the identity, and the record of "gone".
}

TEST_F(RollbackTest, TheHeaderCannotDenyTheCounter) {
  stored::Header header = store_->custody().header()->content();
  ASSERT_TRUE(header.counted());
  header.clear_counted();
  store_.reset();
  Sql(Concat("UPDATE header SET content = x'", absl::BytesToHexString(header.SerializeAsString()),
             "'"));
  options_.tpm.clear();
  EXPECT_REASON(Open(), "DAMAGED_STORE");
}

TEST_F(RollbackTest, ChangesMadeWithoutTheTpmAreCoveredOnceItIsBack) {
  const std::string before = Copy();
  tpm_->FailAfter(0);
  EXPECT_REASON(Mark(1), "COUNTER_UNAVAILABLE");
  EXPECT_EQ(Marked(), 0);
  EXPECT_REASON(Open(), "COUNTER_UNAVAILABLE");  // Though its key file is at hand.
  ASSERT_OK(Recover());
  EXPECT_EQ(State(), v1::ROLLBACK_STATE_UNGUARDED);
  ASSERT_OK(Mark(2));
  tpm_->Reboot();
  ASSERT_OK(Open());
  store_->Maintain();
  ExpectRefused(before);
}

TEST_F(RollbackTest, AnOlderCopyThatWasOpenedUncheckedIsSealedOnceTheTpmIsBack) {
  const std::string before = Copy();
  ASSERT_OK(Mark(1));
  const std::string current = Copy();
  tpm_->FailAfter(0);
  EXPECT_REASON(OpenCopy(before), "COUNTER_UNAVAILABLE");
  ASSERT_OK(Recover());
  tpm_->Reboot();
  store_->Maintain();
  store_->Maintain();
  EXPECT_FALSE(store_->seal_state().is_unsealed());
  EXPECT_EQ(State(), v1::ROLLBACK_STATE_DETECTED);
  EXPECT_OK(OpenCopy(current));
}

TEST_F(RollbackTest, ACutAtAnyStepOfAChangeStrandsNothing) {
  int number = 0;
  absl::Status status;
  std::string before;
  const auto check = [&] {
    EXPECT_TRUE(Marked() == number || !status.ok());
    if (status.ok()) ExpectRefused(before);
  };
  EXPECT_GT(CutAtEveryStep([&] { before = Copy(); }, [&] { status = Mark(++number); }, check), 40);
}

// A move writes twice, or three times if it must first replace the index that the last cut took.
TEST_F(RollbackTest, CutsThatEachDestroyAnIndexStrandNothing) {
  int number = 0;
  for (const int write : {0, 0, 1, 2, 2, 1, 0, 2, -1, 1, 2, -1}) {
    const std::string before = Copy();
    absl::Status status;
    Cut(/*at_disk=*/false, INT32_MAX, FaultyDisk::Loss(number % 3), [&] {
      if (write >= 0) tpm_->TearAfter(write);
      status = Mark(++number);
    });
    ASSERT_NE(store_, nullptr);
    EXPECT_EQ(status.ok(), write < 0);
    if (status.ok()) ExpectRefused(before);
  }
  EXPECT_EQ(Marked(), number);
  EXPECT_EQ(Indexes().size(), 2U);
}

TEST_F(RollbackTest, RemovingEitherIndexBringsNothingBack) {
  for (const int which : {0, 1}) {
    ASSERT_OK(SetState("k", 1, "ENABLED"));
    const std::string before = Copy();
    // One index takes the move. The repeat must not count that as the whole of it.
    tpm_->WearOut(1);
    EXPECT_REASON(SetState("k", 1, "DISABLED"), "COUNTER_UNAVAILABLE");
    tpm_->Reboot();
    ASSERT_OK(Open());
    ASSERT_OK(SetState("k", 1, "DISABLED"));
    ASSERT_EQ(Indexes().size(), 2U);
    tpm_->RemoveIndex(Indexes()[which]);
    ExpectRefused(before);
  }
}

TEST_F(RollbackTest, ACutAtAnyStepOfMakingOrFreeingTheCounterStrandsNothing) {
  const auto has_tpm = [&] { return store_->custody().header()->content().protectors_size() == 2; };
  const auto settle = [&] {
    store_->Maintain();
    ASSERT_OK(Open());
    store_->Maintain();
    EXPECT_EQ(State(), has_tpm() ? v1::ROLLBACK_STATE_GUARDED : v1::ROLLBACK_STATE_NO_COUNTER);
  };
  const auto untie = [&] {
    absl::Status status = has_tpm() ? RemoveTpm() : absl::OkStatus();
    store_->Maintain();
    return status;
  };
  const auto both = [&] {
    if (AddTpm().ok()) untie().IgnoreError();
  };
  const int stride = std::getenv("MORTISE_CUTS") != nullptr ? 1 : 7;
  EXPECT_GT(CutAtEveryStep([&] { EXPECT_OK(untie()); }, both, settle, stride), 100 / stride);
}

TEST_F(RollbackTest, SeededCutsStrandNothingAndLiftNothing) {
  const char* wanted = std::getenv("MORTISE_CUTS");
  SeededRandom random(17);
  std::vector<std::string> copies;  // Each from before the last acknowledged change.
  std::vector<std::string> since = {Copy()};
  int number = 0;
  int acknowledged = 0;
  const auto change = [&] {
    store_->Maintain();  // It finishes what the last cut left.
    if (random.Below(4) == 0) Ask(&Custody::RotateRootKey);
    if (random.Below(4) == 0) Create(Concat("new-", number));
    if (!Mark(++number).ok()) return;
    acknowledged = number;
    copies = std::exchange(since, {});
  };
  for (int cuts = wanted != nullptr ? std::stoi(wanted) : 40; cuts > 0 && !HasFailure();) {
    const int step = static_cast<int>(random.Below(96));
    cuts -= Cut(random.Below(2) == 0, step, FaultyDisk::Loss(random.Below(3)), change) ? 1 : 0;
    ASSERT_NE(store_, nullptr);
    EXPECT_GE(Marked(), acknowledged);
    since.push_back(Copy());
    if (!copies.empty()) ExpectRefused(copies[random.Below(copies.size())]);
    // Whoever holds the disk may put back a state that lacks only what was never acknowledged.
    if (random.Below(4) == 0 && !OpenCopy(since[random.Below(since.size())]).ok()) {
      ASSERT_OK(OpenCopy(since.back()));
    }
    EXPECT_GE(Marked(), acknowledged);
  }
  EXPECT_GT(acknowledged, 0);
}

TEST(GuessBudgetTest, StrangersCannotSpendAKnownIdentitysMoves) {
  GuessBudget budget(3);
  auto now = GuessBudget::Clock::now();
  const auto take_all = [&](const std::string& identity) {
    int moves = 0;
    while (budget.Take(identity, now)) ++moves;
    return moves;
  };
  EXPECT_EQ(take_all(""), 8);
  EXPECT_EQ(take_all("ada"), 3);
  int others = 0;
  for (int i = 0; i < 1000; ++i) others += take_all(Concat(i));
  EXPECT_EQ(others, 256 - 3);

  int flood = 0;
  for (int hour = 0; hour < 15 * 365 * 24; ++hour) {
    now += std::chrono::hours(1);
    flood += take_all("") + take_all("ada");
  }
  EXPECT_EQ(flood, 21'900);
}

}  // namespace
}  // namespace mortise::test
