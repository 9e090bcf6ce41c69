// The calls of mortise.v1.MPinService.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "absl/status/status.h"
#include "keystore/base/caller.h"
#include "mortise/v1/mpin.pb.h"

namespace mortise::keystore {

class Challenges;
class Keyring;
class Ledger;
class Logins;

inline constexpr std::size_t kMaxIdentityBytes = 1024;

// Totals count from the opening of the store.
struct MPinStats {
  // Indexed by v1::Outcome. OUTCOME_UNSPECIFIED counts attempts that could not be recorded.
  std::array<std::uint64_t, v1::Outcome_ARRAYSIZE> outcomes_total{};
  std::uint64_t lockouts_total = 0;
  std::uint64_t pending_challenges = 0;
  std::uint64_t dropped_challenges_total = 0;
};

// Thread-safe. Authenticate and Respond wait for the disk, twice if the proof is right; so do the
// calls that change something, once.
class MPinRealms {
 public:
  MPinRealms(Keyring& keyring, std::unique_ptr<Challenges> challenges);
  ~MPinRealms();

  // These four are in issuing.cc.
  absl::Status IssueClientSecret(Caller& caller, const v1::IssueClientSecretRequest& request,
                                 v1::IssueClientSecretResponse& response);
  absl::Status IssueTimePermit(Caller& caller, const v1::IssueTimePermitRequest& request,
                               v1::IssueTimePermitResponse& response);
  absl::Status IssueServerSecret(Caller& caller, const v1::IssueServerSecretRequest& request,
                                 v1::IssueServerSecretResponse& response);
  absl::Status ImportServerSecret(Caller& caller, const v1::ImportServerSecretRequest& request,
                                  v1::ImportServerSecretResponse& response);

  absl::Status Authenticate(Caller& caller, const v1::AuthenticateRequest& request,
                            v1::AuthenticateResponse& response);
  absl::Status Challenge(Caller& caller, const v1::ChallengeRequest& request,
                         v1::ChallengeResponse& response);
  absl::Status Respond(Caller& caller, const v1::RespondRequest& request,
                       v1::RespondResponse& response);

  // These four are in identities.cc.
  absl::Status GetIdentity(Caller& caller, const v1::GetIdentityRequest& request,
                           v1::GetIdentityResponse& response);
  absl::Status SetIdentityState(Caller& caller, const v1::SetIdentityStateRequest& request,
                                v1::SetIdentityStateResponse& response);
  absl::Status ListIdentities(Caller& caller, const v1::ListIdentitiesRequest& request,
                              v1::ListIdentitiesResponse& response);
  absl::Status ForgetStrangers(Caller& caller, const v1::ForgetStrangersRequest& request,
                               v1::ForgetStrangersResponse& response);

  // Waits for no write, and works while the store is sealed.
  MPinStats GetStats() const;

 private:
  Keyring& keyring_;
  const std::unique_ptr<Ledger> ledger_;
  const std::unique_ptr<Challenges> challenges_;
  const std::unique_ptr<Logins> logins_;
};

}  // namespace mortise::keystore
