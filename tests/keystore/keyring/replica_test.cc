// Two key stores on one database. tests/e2e/run_replicas/test_replicas.py starts it, and runs
// these.
#include <thread>
#include <utility>

#include "keystore/keyring/keyring.h"
#include "tests/keystore/support/store_test.h"

namespace mortise::test {
namespace {

class ReplicaTest : public StoreTest {
 protected:
  void SetUp() override {
    StoreTest::SetUp();
    if (!shared()) GTEST_SKIP() << "MORTISE_TEST_POSTGRES is not set";
    options_.use_limits = {/*save_every=*/4, /*rotate_at=*/1000, /*refuse_at=*/20};
    ASSERT_OK(Open());
    other_ = std::move(store_);
    options_.data_dir += "-2";
    ASSERT_OK(Open());
  }

  void TearDown() override {
    other_.reset();
    StoreTest::TearDown();
  }

  // The calls that follow go to the other replica, which may not have heard the latest.
  void Switch() { store_.swap(other_); }
  void CatchUp() {
    while (!store_->keyring().records().freshness().CatchUp()) continue;
  }

  std::unique_ptr<keystore::KeyStore> other_;
};

TEST_F(ReplicaTest, UsesAddUpToOneLimit) {
  ASSERT_OK(Import("k", std::string(32, 'k')));
  for (int round = 0; round < 5; ++round, Switch()) {
    CatchUp();
    for (int i = 0; i < 4; ++i) ASSERT_OK(Encrypt("k"));
    store_->Maintain();
  }
  for (int replica = 0; replica < 2; ++replica, Switch()) {
    CatchUp();
    EXPECT_REASON(Encrypt("k"), "USE_LIMIT_REACHED");
  }
}

TEST_F(ReplicaTest, WhatANewVersionMadeIsReadAtOnceElsewhere) {
  ASSERT_OK(Create("data"));
  ASSERT_OK(Create("tags", "hmac-sha256"));
  for (int round = 0; round < 10; ++round) {
    ASSERT_OK(Rotate("data"));
    ASSERT_OK(Rotate("tags"));
    const std::string ciphertext = Encrypt("data")->ciphertext();
    const std::string mac = Mac("tags");
    Switch();
    if (round % 2 == 0) {  // Whichever call comes first catches up for both.
      EXPECT_OK(Decrypt("data", ciphertext));
    }
    EXPECT_TRUE(VerifyMac("tags", mac)->valid());
    EXPECT_EQ(Decrypt("data", ciphertext)->plaintext(), "hello");
    EXPECT_FALSE(VerifyMac("tags", std::string(32, 'x'))->valid());
  }
}

TEST_F(ReplicaTest, RewrappingNeverGoesBackToARetiredVersion) {
  ASSERT_OK(Create("k"));
  for (std::uint32_t version = 2; version < 12; ++version) {
    ASSERT_OK(Rotate("k"));
    const std::string envelope = Encrypt("k")->ciphertext();
    Switch();
    EXPECT_EQ(Call(&Crypto::Rewrap, Ref("k"), "ciphertext: ", Literal(envelope))->version(),
              version);
  }
}

TEST_F(ReplicaTest, ClocksThatDisagreeRotateOnce) {
  ASSERT_OK(Create("k", "aes256-gcm", "policy { rotation_period { seconds: 3600 } }"));
  for (int round = 0; round < 5; ++round) {
    now_ = kToday + kDay;
    store_->Maintain();
    now_ = kToday;
    other_->Maintain();
  }
  EXPECT_EQ(Primary("k"), 2);
}

TEST_F(ReplicaTest, RacingRotationsEachGetAVersion) {
  ASSERT_OK(Create("k"));
  std::thread rival([&] {
    keystore::TrustedCaller caller;
    v1::RotateKeyRequest request;
    request.set_name("k");
    v1::RotateKeyResponse response;
    for (int i = 0; i < 50; ++i) EXPECT_OK(other_->keys().RotateKey(caller, request, response));
  });
  for (int i = 0; i < 50; ++i) EXPECT_OK(Rotate("k"));
  rival.join();
  EXPECT_EQ(Primary("k"), 101);
}

TEST_F(ReplicaTest, APeriodThatEndsRotatesOnceInAll) {
  ASSERT_OK(Create("k", "aes256-gcm", "policy { rotation_period { seconds: 86400 } }"));
  now_ += 2 * kDay;
  std::thread rival([&] { other_->Maintain(); });
  store_->Maintain();
  rival.join();
  EXPECT_EQ(Primary("k"), 2);
}

}  // namespace
}  // namespace mortise::test
