// Timed rotation under a wrong clock, and use counts.
#include <future>
#include <set>
#include <thread>

#include "keystore/services/certificates/certificate_manager.h"
#include "keystore/services/wrapping/key_wrapping.h"
#include "tests/keystore/support/store_test.h"

namespace mortise::test {
namespace {

using testing::HasSubstr;

constexpr char kMonthly[] = "policy { rotation_period { seconds: 2592000 } }";
constexpr std::int64_t k2040 = 2'210'000'000;

class MaintenanceTest : public StoreTest {
 protected:
  std::uint32_t PrimaryAt(std::int64_t time, const std::string& name = "k") {
    now_ = time;
    store_->Maintain();
    store_->Maintain();  // It must find nothing left to do.
    return Primary(name);
  }

  void OpenWithSmallLimits() {
    options_.use_limits = {10, 50, 100};
    options_.cache_size = 1;
    ASSERT_OK(Open());
    ASSERT_OK(Import("shared", std::string(32, 'k')));
  }
  void Use(const std::string& name, int times) {
    for (int i = 0; i < times; ++i) ASSERT_OK(Encrypt(name));
  }
  int UsesLeft(const std::string& name) {
    int left = 0;
    while (left <= 100 && Encrypt(name).ok()) ++left;
    EXPECT_REASON(Encrypt(name), "USE_LIMIT_REACHED");
    return left;
  }
  // Stops without the chance to save.
  void Crash() {
    disk_.Set(FaultyDisk::State::kDead);
    store_.reset();
    disk_.Set(FaultyDisk::State::kHealthy);
    ASSERT_OK(Open());
  }
};

TEST_F(MaintenanceTest, RotatesWhenThePeriodEndsAlsoAcrossARestart) {
  ASSERT_OK(Create("k", "aes256-gcm", kMonthly));
  EXPECT_EQ(PrimaryAt(kToday + 30 * kDay - 1), 1);
  ASSERT_OK(Open());
  EXPECT_EQ(PrimaryAt(kToday + 30 * kDay), 2);
  EXPECT_EQ(stats().automatic_rotations_total, 1);
  now_ = kToday + 40 * kDay;
  ASSERT_OK(Rotate("k"));
  EXPECT_EQ(PrimaryAt(kToday + 69 * kDay), 3);
  ASSERT_OK(Update("k", "policy.rotation_period"));
  EXPECT_EQ(PrimaryAt(kToday + 500 * kDay), 3);
  ASSERT_OK(Update("k", "policy.rotation_period", kMonthly));
  EXPECT_EQ(PrimaryAt(now_), 4);
}

TEST_F(MaintenanceTest, EachJumpOfTheClockRotatesAtMostOnce) {
  SQLITE_ONLY();
  now_ = 5;
  ASSERT_OK(Create("k", "aes256-gcm", kMonthly));
  const std::string ciphertext = Encrypt("k")->ciphertext();
  EXPECT_EQ(PrimaryAt(kToday), 2);
  EXPECT_EQ(PrimaryAt(k2040), 3);
  EXPECT_EQ(PrimaryAt(kToday), 3);
  ASSERT_OK(Open());
  EXPECT_EQ(PrimaryAt(kToday + 29 * kDay), 3);
  EXPECT_EQ(PrimaryAt(kToday + 30 * kDay), 4);
  EXPECT_EQ(PrimaryAt(INT64_MAX / 2), 5);
  EXPECT_EQ(PrimaryAt(-kDay), 5);
  EXPECT_EQ(Decrypt("k", ciphertext)->plaintext(), "hello");
}

TEST_F(MaintenanceTest, BootingIn1970CostsNothingButStayingThereStillRotates) {
  SQLITE_ONLY();
  ASSERT_OK(Create("k", "aes256-gcm", kMonthly));
  const int steps = disk_.steps();
  for (int boot = 1; boot <= 3; ++boot) {
    now_ = 0;
    ASSERT_OK(Open());
    EXPECT_EQ(PrimaryAt(20), 1);
    EXPECT_EQ(PrimaryAt(kToday + boot * kDay), 1);
  }
  EXPECT_EQ(disk_.steps(), steps);
  EXPECT_EQ(PrimaryAt(0), 1);
  EXPECT_EQ(PrimaryAt(29 * kDay), 1);
  EXPECT_EQ(PrimaryAt(30 * kDay), 2);
}

TEST_F(MaintenanceTest, SharedAndDisabledKeysStayAsTheyAre) {
  ASSERT_OK(Import("shared", std::string(32, 'k'), kMonthly));
  EXPECT_THAT(log(), HasSubstr("rotation_period has no effect"));
  ASSERT_OK(Create("disabled", "aes256-gcm", kMonthly));
  ASSERT_OK(SetState("disabled", 1, "DISABLED"));
  EXPECT_EQ(PrimaryAt(k2040, "shared"), 1);
  EXPECT_EQ(Primary("disabled"), 1);
}

TEST_F(MaintenanceTest, AnExportedKeyIsShared) {
  SQLITE_ONLY();
  ASSERT_OK(
      Create("k", "aes256-gcm", "policy { exportable: true rotation_period { seconds: 9 } }"));
  ASSERT_OK(Create("inbox", "hpke-x25519", "policy { wrapping: true }"));
  const std::string request = Ref("k") + " wrapping_key { name: 'inbox' }";
  disk_.Set(FaultyDisk::State::kFull);
  EXPECT_REASON(Call(&keystore::KeyWrapping::ExportKey, request), "DISK_FULL");
  disk_.Set(FaultyDisk::State::kHealthy);
  ASSERT_OK(Call(&keystore::KeyWrapping::ExportKey, request));
  ASSERT_OK(Open());
  EXPECT_EQ(PrimaryAt(k2040), 1);
}

TEST_F(MaintenanceTest, ACertifiedKeyStagesOneVersionWhateverTheClockDoes) {
  using keystore::CertificateManager;
  const auto certify = [&](std::uint32_t version) {
    const std::string ref = Ref("k", version);
    // Valid for 95 years, since a chain from 1970 that has expired by now would be refused.
    const char* const fields = " subject: 'CN=k' validity { seconds: 3000000000 }";
    const std::string der = Call(&CertificateManager::SelfSign, ref, fields)->der();
    ASSERT_OK(Call(&CertificateManager::SetCertificateChain, ref,
                   " promote: true chain: ", Literal(der)));
  };
  now_ = 5;
  ASSERT_OK(Create("k", "ed25519", kMonthly));
  certify(1);
  for (const std::int64_t time : {kToday, k2040, kToday, kToday + 99 * kDay}) {
    EXPECT_EQ(PrimaryAt(time), 1);
    EXPECT_EQ(Get("k")->key().versions_size(), 2);
    EXPECT_EQ(stats().staged_renewals, 1);
    ASSERT_OK(Open());
  }
  certify(2);
  EXPECT_EQ(PrimaryAt(kToday + 128 * kDay), 2);
  EXPECT_EQ(stats().staged_renewals, 0);
  EXPECT_EQ(PrimaryAt(kToday + 129 * kDay), 2);
  EXPECT_EQ(Get("k")->key().versions_size(), 3);
}

TEST_F(MaintenanceTest, AMemoryOnlyKeyNeedsNoDiskAndNoClock) {
  SQLITE_ONLY();
  disk_.Set(FaultyDisk::State::kFull);
  const int steps = disk_.steps();
  ASSERT_OK(Create("k", "aes256-gcm", "policy { lifetime { seconds: 3600 } }"));
  Use("k", 3);
  EXPECT_EQ(PrimaryAt(k2040), 1);
  EXPECT_EQ(disk_.steps(), steps);
}

TEST_F(MaintenanceTest, AMasterCountsItsDerivedKeysRandomNonces) {
  OpenWithSmallLimits();
  ASSERT_OK(
      Create("k", "hmac-sha256",
             "policy { derived { algorithm: 'aes128-gcm' policy { allow_caller_nonce: true } } }"));
  for (int i = 0; i < 100; ++i) ASSERT_OK(Encrypt("k", Concat("derivation_context: '", i, "'")));
  EXPECT_EQ(PrimaryAt(kToday), 1);
  EXPECT_EQ(stats().keys_near_use_limit, 1);
  EXPECT_REASON(Encrypt("k", "derivation_context: 'a'"), "USE_LIMIT_REACHED");
  EXPECT_OK(
      Encrypt("k", "derivation_context: 'a' format: CIPHERTEXT_FORMAT_RAW nonce: 'twelve bytes'"));
}

TEST_F(MaintenanceTest, DamagedKeysHoldUpNoOthers) {
  SQLITE_ONLY();
  for (int i = 100; i < 700; ++i) ASSERT_OK(Create(Concat(i), "aes256-gcm", kMonthly));
  Sql("UPDATE keys SET sealed = x'00' WHERE name < '400'");
  now_ = k2040;
  store_->Maintain();
  EXPECT_EQ(stats().automatic_rotations_total, 300);
  EXPECT_EQ(stats().damaged_keys, 300);
}

TEST_F(MaintenanceTest, RotationWaitsOutAFullDisk) {
  SQLITE_ONLY();
  ASSERT_OK(Create("k", "aes256-gcm", kMonthly));
  disk_.Set(FaultyDisk::State::kFull);
  EXPECT_EQ(PrimaryAt(k2040), 1);
  EXPECT_EQ(stats().automatic_rotation_failures_total, 1);
  disk_.Set(FaultyDisk::State::kHealthy);
  EXPECT_EQ(PrimaryAt(k2040 + 2), 2);
}

TEST_F(MaintenanceTest, ATimersChangeThatMayHaveReachedTheDiskIsReported) {
  SQLITE_ONLY();
  std::set<std::string> reports;
  const auto report = [&reports](const char* what) {
    return [&reports, what](std::string_view key, const absl::Status& failure) {
      reports.insert(Concat(what, " ", key, " ", keystore::ReasonOf(failure)));
    };
  };
  options_.after_doubtful_rotation = report("rotation");
  options_.after_doubtful_erasure = report("erasure");
  ASSERT_OK(Open());
  ASSERT_OK(Create("k", "aes256-gcm", kMonthly));
  const auto maintain_with = [this](FaultyDisk::State state) {
    now_ += 30 * kDay;
    disk_.Set(state);
    store_->Maintain();
  };
  maintain_with(FaultyDisk::State::kFull);
  EXPECT_THAT(reports, testing::IsEmpty());
  maintain_with(FaultyDisk::State::kDead);
  EXPECT_THAT(reports, testing::ElementsAre("rotation k STORE_UNAVAILABLE"));

  maintain_with(FaultyDisk::State::kHealthy);
  ASSERT_OK(Create("old", "aes256-gcm", "policy { recovery_window { seconds: 1 } }"));
  ASSERT_OK(Delete("old"));
  std::this_thread::sleep_for(std::chrono::milliseconds(1100));
  maintain_with(FaultyDisk::State::kDead);
  EXPECT_THAT(reports, testing::Contains("erasure old STORE_UNAVAILABLE"));
  disk_.Set(FaultyDisk::State::kHealthy);
  store_.reset();  // It points to `reports`.
}

TEST_F(MaintenanceTest, ThreadRotatesUnasked) {
  ASSERT_OK(Create("k", "aes256-gcm", kMonthly));
  std::promise<void> logged;
  options_.log = [&](keystore::LogLevel /*level*/, std::string_view text) {
    if (text.find("rotated key") != std::string_view::npos) logged.set_value();
  };
  options_.maintenance_thread = true;
  now_ = k2040;
  ASSERT_OK(Open());
  EXPECT_EQ(logged.get_future().wait_for(std::chrono::minutes(1)), std::future_status::ready);
  EXPECT_EQ(Primary("k"), 2);
  store_.reset();
}

TEST_F(MaintenanceTest, UsesWriteNothingUntilTheHourIsUp) {
  SQLITE_ONLY();
  ASSERT_OK(Create("k"));
  ASSERT_OK(Create("mac", "hmac-sha256"));
  const int steps = disk_.steps();
  Use("k", 5);
  Mac("mac");
  PrimaryAt(kToday + 3599);
  EXPECT_EQ(disk_.steps(), steps);
  PrimaryAt(kToday + 3600);
  EXPECT_EQ(stats().writes_total, 3);

  ASSERT_OK(Open());  // This saves the last uses.
  const int steps_after_saving = disk_.steps();
  Mac("mac");
  PrimaryAt(kToday + 9 * 3600);
  ASSERT_OK(Open());
  EXPECT_EQ(disk_.steps(), steps_after_saving);
}

TEST_F(MaintenanceTest, OwnKeyRotatesAtTheFirstLimitAndSharedKeyAlerts) {
  OpenWithSmallLimits();
  ASSERT_OK(Create("k"));
  Use("k", 49);
  Use("shared", 50);
  EXPECT_EQ(PrimaryAt(kToday), 1);
  Use("k", 1);
  EXPECT_EQ(PrimaryAt(kToday), 2);
  EXPECT_EQ(Primary("shared"), 1);
  EXPECT_EQ(stats().keys_near_use_limit, 1);
  EXPECT_THAT(log(), HasSubstr("key \"shared\" has encrypted 50 messages"));

  const std::string ciphertext = Encrypt("shared")->ciphertext();
  EXPECT_EQ(UsesLeft("shared"), 49);
  EXPECT_OK(Decrypt("shared", ciphertext));
  ASSERT_OK(Rotate("shared"));
  store_->Maintain();
  EXPECT_EQ(stats().keys_near_use_limit, 0);
  EXPECT_EQ(UsesLeft("shared"), 100);
}

TEST_F(MaintenanceTest, CountSurvivesEvictionChangesAFullDiskAndARestart) {
  SQLITE_ONLY();
  OpenWithSmallLimits();
  ASSERT_OK(Create("evictor"));
  disk_.Set(FaultyDisk::State::kFull);
  for (int hour = 1; hour <= 30; ++hour) {
    Use("shared", 1);
    Use("evictor", 1);
    PrimaryAt(kToday + 3600 * hour, "shared");
  }
  disk_.Set(FaultyDisk::State::kHealthy);
  ASSERT_OK(Open());
  Use("shared", 3);
  ASSERT_OK(SetState("shared", 1, "DISABLED"));
  ASSERT_OK(SetState("shared", 1, "ENABLED"));
  EXPECT_EQ(UsesLeft("shared"), 67);
}

TEST_F(MaintenanceTest, CrashLosesLessThanOneSavingInterval) {
  SQLITE_ONLY();
  OpenWithSmallLimits();
  for (int i = 0; i < 29; ++i) {
    Use("shared", 1);
    store_->Maintain();
  }
  Crash();
  EXPECT_EQ(UsesLeft("shared"), 80);
  store_->Maintain();
  Crash();
  EXPECT_EQ(UsesLeft("shared"), 0);
}

TEST_F(MaintenanceTest, NewKeyOfTheSameNameStartsAtZero) {
  OpenWithSmallLimits();
  Use("shared", 7);
  ASSERT_OK(Delete("shared"));
  ASSERT_OK(Import("shared", std::string(32, 'x')));
  ASSERT_OK(Open());
  EXPECT_EQ(UsesLeft("shared"), 100);
}

}  // namespace
}  // namespace mortise::test
