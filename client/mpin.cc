#include "client/mpin.h"

#include <utility>

#include "absl/time/clock.h"
#include "core/ct/choice.h"
#include "core/host/status_macros.h"
#include "core/host/system_random.h"
#include "core/host/timing.h"

namespace mortise::client::mpin {
namespace {

// Wipes `point`.
absl::StatusOr<Secret> IssuedShare(Kind kind, const v1::KeyRef& realm, std::string_view identity,
                                   const std::string& algorithm, std::string& point) {
  Secret share;
  share.kind = kind;
  share.realm = realm.name();
  share.identity = identity;
  absl::Status status = share.SetPoint(algorithm, core::AsBytes(point));
  core::WipeBytes(core::AsMutableBytes(point));
  if (!status.ok()) return status;
  return share;
}

absl::StatusOr<core::G1Point> SumOfShares(const Shares& shares, Kind kind) {
  RETURN_IF_ERROR(CheckShares(shares, kind));
  std::optional<core::G1Point> sum;
  for (const Secret& share : shares) {
    const auto point = core::G1Point::Decode(*share.curve, share.point);
    sum = sum && point ? sum->Plus(*point) : point;
    if (!sum) return absl::InvalidArgumentError("the shares are damaged, or cancel each other");
  }
  return *sum;
}

core::mpin::Identity HashedIdentity(const Secret& secret) {
  return {*secret.curve, core::AsBytes(secret.identity)};
}

absl::StatusOr<std::string> EncodedAnswer(const std::optional<core::G1Point>& v,
                                          const char* complaint) {
  if (!v) return absl::InvalidArgumentError(complaint);
  return std::string(core::AsText(v->encoded()));
}

absl::StatusOr<v1::Verdict> ProveInOnePass(const Client& server, const v1::KeyRef& realm,
                                           Prover& prover, const std::string& message) {
  v1::AuthenticateRequest request;
  *request.mutable_realm() = realm;
  *request.mutable_commitment() = prover.Commitment();
  request.set_timestamp(static_cast<std::uint32_t>(absl::ToUnixSeconds(absl::Now())));
  request.set_message(message);
  ASSIGN_OR_RETURN(*request.mutable_v(), prover.RespondInOnePass(request.timestamp(), message));
  ASSIGN_OR_RETURN(v1::AuthenticateResponse response, server.Call(request));
  return std::move(*response.mutable_verdict());
}

absl::StatusOr<v1::Verdict> ProveInThreePasses(const Client& server, const v1::KeyRef& realm,
                                               Prover& prover) {
  v1::ChallengeRequest first;
  *first.mutable_realm() = realm;
  *first.mutable_commitment() = prover.Commitment();
  ASSIGN_OR_RETURN(const v1::ChallengeResponse challenge, server.Call(first));
  v1::RespondRequest second;
  second.set_challenge_id(challenge.challenge_id());
  ASSIGN_OR_RETURN(*second.mutable_v(), prover.Respond(challenge.y()));
  ASSIGN_OR_RETURN(v1::RespondResponse response, server.Call(second));
  return std::move(*response.mutable_verdict());
}

}  // namespace

absl::StatusOr<Secret> IssueClientSecret(const Client& authority, const v1::KeyRef& realm,
                                         std::string_view identity) {
  v1::IssueClientSecretRequest request;
  *request.mutable_realm() = realm;
  request.set_identity(std::string(identity));
  ASSIGN_OR_RETURN(auto issued, authority.Call(request));
  return IssuedShare(Kind::kClientSecret, realm, identity, issued.algorithm(),
                     *issued.mutable_client_secret());
}

absl::StatusOr<Secret> IssueTimePermit(const Client& authority, const v1::KeyRef& realm,
                                       std::string_view identity, std::uint32_t day) {
  v1::IssueTimePermitRequest request;
  *request.mutable_realm() = realm;
  request.set_identity(std::string(identity));
  request.set_day(day);
  ASSIGN_OR_RETURN(auto issued, authority.Call(request));
  ASSIGN_OR_RETURN(Secret permit, IssuedShare(Kind::kTimePermit, realm, identity,
                                              issued.algorithm(), *issued.mutable_time_permit()));
  permit.day = issued.day();
  return permit;
}

absl::StatusOr<Secret> IssueServerSecret(const Client& authority, const v1::KeyRef& realm) {
  v1::IssueServerSecretRequest request;
  *request.mutable_realm() = realm;
  ASSIGN_OR_RETURN(auto issued, authority.Call(request));
  return IssuedShare(Kind::kServerSecret, realm, "", issued.algorithm(),
                     *issued.mutable_server_secret());
}

absl::StatusOr<Secret> MakeToken(const Shares& client_secret, const Pin& pin) {
  const host::DataIndependentTiming timing;
  ASSIGN_OR_RETURN(const core::G1Point sum, SumOfShares(client_secret, Kind::kClientSecret));
  Secret token = client_secret.front();
  token.kind = Kind::kToken;
  const auto point = core::mpin::ExtractPin(HashedIdentity(token), sum, pin);
  if (!point) return absl::InvalidArgumentError("no honest authority issued this client secret");
  RETURN_IF_ERROR(token.SetPoint(token.curve->name, point->encoded()));
  return token;
}

absl::StatusOr<std::optional<SessionKey>> LogIn(const Client& server, const Secret& token,
                                                const Pin& pin, const LoginOptions& options) {
  if (!options.message.empty() && !options.one_pass) {
    return absl::InvalidArgumentError("only a one-pass login signs a message");
  }
  v1::KeyRef realm = options.realm;
  if (realm.name().empty()) realm.set_name(token.realm);
  ASSIGN_OR_RETURN(Prover prover,
                   Prover::Begin(token, pin, options.time_permit, options.agree_key));
  ASSIGN_OR_RETURN(v1::Verdict verdict, options.one_pass
                                            ? ProveInOnePass(server, realm, prover, options.message)
                                            : ProveInThreePasses(server, realm, prover));
  RETURN_IF_ERROR(StatusOf(verdict.outcome()));
  if (!options.agree_key) return std::optional<SessionKey>();

  const host::DataIndependentTiming timing;
  const absl::StatusOr<SessionKey> key = prover.AgreeKey(verdict.t());
  const core::MutableBytes theirs = core::AsMutableBytes(*verdict.mutable_session_key());
  // Whether both sides agree is the answer.
  const bool agreed = key.ok() && core::EqualBytes(*key, theirs).Declassify();
  core::WipeBytes(theirs);
  if (agreed) return std::optional(*key);
  return Error(absl::StatusCode::kInvalidArgument, kNotValid,
               "the server accepted the login, but does not hold the realm's server secret");
}

absl::Status StatusOf(v1::Outcome outcome) {
  using Code = absl::StatusCode;
  switch (outcome) {
    case v1::OUTCOME_ACCEPTED:
      return absl::OkStatus();
    case v1::OUTCOME_WRONG_PROOF:
      return Error(Code::kInvalidArgument, kNotValid,
                   "login refused: the PIN is wrong, or the token or permit is not this realm's");
    case v1::OUTCOME_LOCKED:
      return Error(Code::kPermissionDenied, kLocked,
                   "login refused: the identity is locked, until an operator unlocks it");
    case v1::OUTCOME_REVOKED:
      return Error(Code::kPermissionDenied, kRevoked, "login refused: the identity is revoked");
    case v1::OUTCOME_REPLAYED:
      return Error(Code::kFailedPrecondition, kReplayed,
                   "login refused: this proof has been used before");
    case v1::OUTCOME_EXPIRED:
      return Error(Code::kFailedPrecondition, kExpired,
                   "login refused: the challenge has lapsed, or the clocks differ too much for one "
                   "pass; try again in three passes");
    default:
      return absl::UnknownError("login refused, for a reason that this client does not know");
  }
}

absl::StatusOr<Prover> Prover::Begin(const Secret& token, const Pin& pin, const Shares& time_permit,
                                     bool agree_key) {
  const host::DataIndependentTiming timing;
  ASSIGN_OR_RETURN(const core::G1Point point, SumOfShares({token}, Kind::kToken));
  std::optional<core::mpin::TimePermit> permit;
  if (!time_permit.empty()) {
    ASSIGN_OR_RETURN(const core::G1Point sum, SumOfShares(time_permit, Kind::kTimePermit));
    const Secret& share = time_permit.front();
    if (share.curve != token.curve || share.identity != token.identity) {
      return absl::InvalidArgumentError("the time permit is for another identity or curve");
    }
    permit = core::mpin::TimePermit{share.day, sum};
  }
  using Mode = core::mpin::Client::Mode;
  auto client =
      core::mpin::Client::Begin(HashedIdentity(token), point, pin, permit ? &*permit : nullptr,
                                agree_key ? Mode::kFull : Mode::kLogin, host::SystemRandom());
  if (!client) return absl::InvalidArgumentError("no honest authority issued this token");
  return Prover(token.identity, *std::move(client));
}

v1::Commitment Prover::Commitment() const {
  v1::Commitment commitment;
  commitment.set_identity(identity_);
  commitment.mutable_u()->assign(core::AsText(client_.u()));
  commitment.mutable_ut()->assign(core::AsText(client_.ut()));
  commitment.mutable_z()->assign(core::AsText(client_.z()));
  return commitment;
}

absl::StatusOr<std::string> Prover::Respond(std::string_view y) {
  const host::DataIndependentTiming timing;
  return EncodedAnswer(client_.Respond(core::AsBytes(y)),
                       "the challenge is malformed, or this login has answered before");
}

absl::StatusOr<std::string> Prover::RespondInOnePass(std::uint32_t timestamp,
                                                     std::string_view message) {
  const host::DataIndependentTiming timing;
  if (message.size() > core::mpin::kMaxMessageBytes) {
    return absl::InvalidArgumentError("M-Pin signs 256 bytes at most: sign the message's hash");
  }
  return EncodedAnswer(client_.RespondInOnePass(timestamp, core::AsBytes(message)),
                       "the clock is not set, or this login has answered before");
}

absl::StatusOr<SessionKey> Prover::AgreeKey(std::string_view t) const {
  const host::DataIndependentTiming timing;
  if (const std::optional<SessionKey> key = client_.AgreeKey(core::AsBytes(t))) return *key;
  return absl::InvalidArgumentError(
      "no key was agreed: `t` is malformed, or the login has not answered or did not ask for one");
}

}  // namespace mortise::client::mpin
