// The calls of a login, up to the point where the proof is known to be well formed.
#include "keystore/services/mpin/realms.h"

#include <utility>

#include "core/host/system_random.h"
#include "keystore/services/mpin/challenges.h"
#include "keystore/services/mpin/logins.h"

namespace mortise::keystore {

namespace reason {
constexpr Reason kMalformedProof{Code::kInvalidArgument, "MALFORMED_PROOF"};
constexpr Reason kPermitRequired{Code::kInvalidArgument, "PERMIT_REQUIRED"};
}  // namespace reason

namespace {

absl::Status MalformedLogin(core::mpin::Fault fault) {
  const bool lacks_permit = fault == core::mpin::Fault::kPermitMissing;
  return Error(lacks_permit ? reason::kPermitRequired : reason::kMalformedProof,
               core::mpin::Describe(fault));
}

absl::StatusOr<OpenRealm> RealmToLogInTo(Keyring& keyring, Caller& caller, const v1::KeyRef& ref) {
  return OpenRealm::Find(keyring, caller, ref, Right::kAuthenticate, kAuthenticate);
}

absl::StatusOr<core::mpin::Commitment> DecodeCommitment(const OpenRealm& realm,
                                                        const v1::Commitment& sent) {
  ASSIGN_OR_RETURN(const core::mpin::Identity identity, realm.Identify(sent.identity()));
  core::mpin::Fault fault{};
  const auto commitment = core::mpin::Commitment::Decode(
      identity, realm.key().require_time_permit,
      {core::AsBytes(sent.u()), core::AsBytes(sent.ut()), core::AsBytes(sent.z())}, fault);
  if (!commitment) return MalformedLogin(fault);
  return *commitment;
}

}  // namespace

MPinRealms::MPinRealms(Keyring& keyring, std::unique_ptr<Challenges> challenges)
    : keyring_(keyring),
      ledger_(std::make_unique<Ledger>(keyring)),
      challenges_(std::move(challenges)),
      logins_(std::make_unique<Logins>(keyring, *ledger_)) {}

MPinRealms::~MPinRealms() = default;

absl::Status MPinRealms::Authenticate(Caller& caller, const v1::AuthenticateRequest& request,
                                      v1::AuthenticateResponse& response) {
  ASSIGN_OR_RETURN(const OpenRealm realm, RealmToLogInTo(keyring_, caller, request.realm()));
  ASSIGN_OR_RETURN(const auto commitment, DecodeCommitment(realm, request.commitment()));
  core::mpin::Fault fault{};
  const auto proof =
      core::mpin::Proof::InOnePass(commitment, core::AsBytes(request.v()), request.timestamp(),
                                   core::AsBytes(request.message()), fault);
  if (!proof) return MalformedLogin(fault);
  const Login login{realm, request.commitment().identity(), *proof,
                    absl::ToUnixSeconds(keyring_.Now()), request.timestamp()};
  return logins_->Judge(caller, login, *response.mutable_verdict());
}

// The identity's record is not read here. Respond reads it, in the step that counts the attempt.
absl::Status MPinRealms::Challenge(Caller& caller, const v1::ChallengeRequest& request,
                                   v1::ChallengeResponse& response) {
  ASSIGN_OR_RETURN(const OpenRealm realm, RealmToLogInTo(keyring_, caller, request.realm()));
  ASSIGN_OR_RETURN(const auto commitment, DecodeCommitment(realm, request.commitment()));
  const core::mpin::Challenge challenge(commitment, host::SystemRandom());

  v1::ChallengeRequest asked = request;
  asked.mutable_realm()->set_version(realm.key().version);
  PendingChallenge pending;
  pending.set_request(asked.SerializeAsString());
  pending.set_realm_uid(std::string(core::AsText(realm.key().uid)));
  pending.set_y(std::string(core::AsText(challenge.y())));
  pending.set_asked_at(absl::ToUnixSeconds(keyring_.Now()));
  response.set_y(pending.y());
  ASSIGN_OR_RETURN(*response.mutable_challenge_id(),
                   challenges_->Add(caller.Name(), std::move(pending)));
  return absl::OkStatus();
}

absl::Status MPinRealms::Respond(Caller& caller, const v1::RespondRequest& request,
                                 v1::RespondResponse& response) {
  ASSIGN_OR_RETURN(const std::optional<PendingChallenge> pending,
                   challenges_->Take(caller.Name(), request.challenge_id()));
  v1::ChallengeRequest asked;
  if (!pending || !asked.ParseFromString(pending->request())) {
    logins_->Count(v1::OUTCOME_EXPIRED);
    response.Clear();
    response.mutable_verdict()->set_outcome(v1::OUTCOME_EXPIRED);
    return absl::OkStatus();
  }
  // The caller's rights, the version's state and the realm's policy are all taken as they are now.
  ASSIGN_OR_RETURN(const OpenRealm realm, RealmToLogInTo(keyring_, caller, asked.realm()));
  RETURN_IF_ERROR(CheckSameKey(realm.key().key_name, realm.key().uid, UidOf(pending->realm_uid())));
  ASSIGN_OR_RETURN(const auto commitment, DecodeCommitment(realm, asked.commitment()));
  const auto challenge = core::mpin::Challenge::Resume(commitment, core::AsBytes(pending->y()));
  core::Require(challenge.has_value());
  core::mpin::Fault fault{};
  const auto proof =
      core::mpin::Proof::InThreePasses(*challenge, core::AsBytes(request.v()), fault);
  if (!proof) return MalformedLogin(fault);
  const Login login{realm, asked.commitment().identity(), *proof, pending->asked_at(),
                    std::nullopt};
  response.set_realm(asked.realm().name());
  return logins_->Judge(caller, login, *response.mutable_verdict());
}

MPinStats MPinRealms::GetStats() const {
  MPinStats stats;
  logins_->AddStats(stats);
  stats.pending_challenges = challenges_->pending();
  stats.dropped_challenges_total = challenges_->dropped_total();
  return stats;
}

}  // namespace mortise::keystore
