// M-Pin's rules where they need a failing disk or a clock in hand. tests/e2e has the rest.
#include <thread>

#include "core/host/system_random.h"
#include "core/pairing/curve_list.h"
#include "core/scheme/mpin_client.h"
#include "keystore/base/partial_change.h"
#include "keystore/services/mpin/realms.h"
#include "keystore/services/mpin/standing.h"
#include "tests/keystore/support/store_test.h"

namespace mortise::test {
namespace {

class MPinTest : public StoreTest {
 protected:
  // With this PIN the token is the client secret.
  static constexpr std::uint32_t kRight = 0, kWrong = 1;

  void SetUp() override {
    StoreTest::SetUp();
    ASSERT_OK(Create("site", "mpin-bls381"));
  }

  v1::AuthenticateRequest Prove(std::uint32_t pin, const std::string& name = "ada") {
    namespace mpin = core::mpin;
    v1::IssueClientSecretRequest issue;
    issue.mutable_realm()->set_name("site");
    issue.set_identity(name);
    v1::IssueClientSecretResponse issued;
    EXPECT_OK(store_->mpin().IssueClientSecret(caller_, issue, issued));
    const core::PairingCurve& curve = core::curves::kBls381;
    const auto token = core::G1Point::Decode(curve, core::AsBytes(issued.client_secret()));
    auto client = mpin::Client::Begin({curve, core::AsBytes(name)}, token.value(),
                                      mpin::Pin::FromNumber(pin).value(), nullptr,
                                      mpin::Client::Mode::kLogin, host::SystemRandom());
    v1::AuthenticateRequest request;
    *request.mutable_realm() = issue.realm();
    request.set_timestamp(static_cast<std::uint32_t>(now_));
    request.mutable_commitment()->set_identity(name);
    request.mutable_commitment()->mutable_u()->assign(core::AsText(client.value().u()));
    const auto v = client.value().RespondInOnePass(request.timestamp());
    request.mutable_v()->assign(core::AsText(v.value().encoded()));
    return request;
  }

  // The outcome's name, or the error's code.
  std::string Send(const v1::AuthenticateRequest& request) {
    v1::AuthenticateResponse response;
    const absl::Status status = store_->mpin().Authenticate(caller_, request, response);
    if (status.ok()) return v1::Outcome_Name(response.verdict().outcome());
    return absl::StatusCodeToString(status.code());
  }

  std::uint32_t Failures(const std::string& name) {
    v1::GetIdentityRequest request;
    request.set_realm("site");
    request.set_identity(name);
    v1::GetIdentityResponse response;
    EXPECT_OK(store_->mpin().GetIdentity(caller_, request, response));
    return response.failures();
  }

  // Sends with a disk that dies after so many steps, cuts the power, and opens the store again.
  std::string SendUntilPowerCut(const v1::AuthenticateRequest& request, int steps) {
    disk_.FailAfter(steps, FaultyDisk::State::kDead, /*lasting=*/true);
    std::string reply = Send(request);
    store_.reset();
    disk_.CutPower(FaultyDisk::Loss::kAllUnsynced);
    disk_.Set(FaultyDisk::State::kHealthy);
    EXPECT_OK(Open());
    return reply;
  }
};

TEST_F(MPinTest, APowerCutAtAnyStepBuysNoGuessAndNoReplay) {
  SQLITE_ONLY();
  int cuts_between_the_commits = 0;
  for (int steps = 0;; ++steps) {
    SCOPED_TRACE(steps);
    const std::string thief = Concat("thief", steps), owner = Concat("owner", steps);
    const v1::AuthenticateRequest login = Prove(kRight, owner);
    const std::string to_wrong = SendUntilPowerCut(Prove(kWrong, thief), steps);
    const std::string to_right = SendUntilPowerCut(login, steps);
    if (to_wrong != "UNAVAILABLE") {
      EXPECT_EQ(to_wrong, "OUTCOME_WRONG_PROOF");
      EXPECT_EQ(Failures(thief), 1U);
    }
    if (to_right != "UNAVAILABLE") {
      EXPECT_EQ(to_right, "OUTCOME_ACCEPTED");
      EXPECT_EQ(Send(login), "OUTCOME_REPLAYED");
      break;
    }
    cuts_between_the_commits += static_cast<int>(Failures(owner));
  }
  EXPECT_GT(cuts_between_the_commits, 0);
}

TEST_F(MPinTest, AFullOrReadOnlyDiskTellsNothingAboutThePin) {
  SQLITE_ONLY();
  for (const auto state : {FaultyDisk::State::kFull, FaultyDisk::State::kReadOnly}) {
    disk_.Set(state);
    EXPECT_EQ(Send(Prove(kRight)), "UNAVAILABLE");
    EXPECT_EQ(Send(Prove(kWrong)), "UNAVAILABLE");
    disk_.Set(FaultyDisk::State::kHealthy);
    EXPECT_EQ(Send(Prove(kRight)), "OUTCOME_ACCEPTED");
  }
}

TEST_F(MPinTest, AttemptsThatWaitForOneCommitShareTheNext) {
  SQLITE_ONLY();
  constexpr int kAttempts = 12;
  std::vector<v1::AuthenticateRequest> requests;
  requests.reserve(kAttempts);
  for (int i = 0; i < kAttempts; ++i) requests.push_back(Prove(kWrong, Concat(i)));
  std::atomic<int> arrived = 0;
  caller_.waiting = [&] {
    ++arrived;
    return absl::OkStatus();
  };
  disk_.on_sync = [&] {
    while (arrived < kAttempts) std::this_thread::yield();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  };
  const std::uint64_t before = stats().writes_total;
  std::vector<std::thread> threads;
  threads.reserve(kAttempts);
  for (const v1::AuthenticateRequest& request : requests) {
    threads.emplace_back([this, &request] { EXPECT_EQ(Send(request), "OUTCOME_WRONG_PROOF"); });
  }
  for (std::thread& thread : threads) thread.join();
  disk_.on_sync = nullptr;
  caller_.waiting = nullptr;
  EXPECT_LT(stats().writes_total - before, std::uint64_t{kAttempts});
  for (int i = 0; i < kAttempts; ++i) EXPECT_EQ(Failures(Concat(i)), 1U);
}

TEST_F(MPinTest, ForgettingThatIsCutShortSaysWhetherItHasBegun) {
  SQLITE_ONLY();
  constexpr int kOneTransaction = 256;
  v1::AuthenticateRequest guess = Prove(kWrong);
  for (int i = 0; i <= kOneTransaction; ++i) {
    guess.mutable_commitment()->set_identity(Concat(i));
    ASSERT_EQ(Send(guess), "OUTCOME_WRONG_PROOF");
  }
  for (const int transactions : {0, 1}) {
    caller_.waiting = [left = transactions]() mutable {
      return left-- > 0 ? absl::OkStatus() : absl::CancelledError("gone");
    };
    const absl::Status status = Call(&Realms::ForgetStrangers, "realm: 'site'");
    EXPECT_TRUE(absl::IsCancelled(status)) << status;
    EXPECT_EQ(keystore::HasChanged(status), transactions == 1);
  }
  caller_.waiting = nullptr;
  disk_.Set(FaultyDisk::State::kFull);
  const absl::Status refused = Call(&Realms::ForgetStrangers, "realm: 'site'");
  EXPECT_REASON(refused, "DISK_FULL");
  EXPECT_FALSE(keystore::MayHaveChanged(refused));
  disk_.Set(FaultyDisk::State::kHealthy);
  EXPECT_EQ(Call(&Realms::ForgetStrangers, "realm: 'site'")->forgotten(), 1U);
}

TEST_F(MPinTest, AClockThatGoesBackRevivesNoProof) {
  const v1::AuthenticateRequest old = Prove(kRight);
  EXPECT_EQ(Send(old), "OUTCOME_ACCEPTED");
  now_ += kDay;
  EXPECT_EQ(Send(Prove(kRight)), "OUTCOME_ACCEPTED");
  now_ -= kDay;
  const std::uint64_t writes = stats().writes_total;
  EXPECT_EQ(Send(old), "OUTCOME_EXPIRED");
  EXPECT_EQ(stats().writes_total, writes);
}

TEST(StandingTest, RemembersABoundedNumberOfProofsAndAcceptsNoneTwice) {
  constexpr std::uint32_t kNow = 1'000'000;
  const keystore::MPinSettings settings;
  stored::MPinIdentity record;
  std::vector<keystore::Attempt> accepted;
  for (std::uint32_t i = 0; i < 3 * keystore::kMaxRememberedProofs; ++i) {
    // Ten a second, and out of order.
    const keystore::Attempt attempt{kNow, keystore::ProofMark{kNow + i / 10 - i % 7, i}};
    ASSERT_EQ(keystore::CountAttempt(record, attempt, settings), std::nullopt);
    ASSERT_EQ(keystore::AcceptAttempt(record, attempt, settings), v1::OUTCOME_ACCEPTED);
    accepted.push_back(attempt);
  }
  EXPECT_EQ(record.proof_fingerprints_size(), keystore::kMaxRememberedProofs);
  for (const keystore::Attempt& attempt : accepted) {
    ASSERT_NE(keystore::CountAttempt(record, attempt, settings), std::nullopt);
  }
  keystore::AcceptAttempt(record, {kNow + 1000, std::nullopt}, settings);
  EXPECT_EQ(record.proof_fingerprints_size(), 0);
}

// As when two daemons share a store, or an operator acts while a proof is being checked.
TEST(StandingTest, AcceptingSeesWhatHappenedSinceTheCount) {
  const keystore::MPinSettings settings;
  const keystore::Attempt attempt{100, keystore::ProofMark{100, 7}};
  stored::MPinIdentity record;
  for (int i = 0; i < 2; ++i) {
    ASSERT_EQ(keystore::CountAttempt(record, attempt, settings), std::nullopt);
  }
  stored::MPinIdentity revoked = record;
  keystore::SetStateOf(revoked, v1::IDENTITY_STATE_REVOKED);
  EXPECT_EQ(keystore::AcceptAttempt(revoked, attempt, settings), v1::OUTCOME_REVOKED);
  EXPECT_EQ(keystore::AcceptAttempt(record, attempt, settings), v1::OUTCOME_ACCEPTED);
  EXPECT_EQ(keystore::AcceptAttempt(record, attempt, settings), v1::OUTCOME_REPLAYED);
}

}  // namespace
}  // namespace mortise::test
