#include "keystore/services/mpin/shared_challenges.h"

#include <utility>

#include "keystore/services/mpin/state.pb.h"

namespace mortise::keystore {
namespace {

// The id takes the place of a key's uid.
std::string ChallengeRecord(std::string_view caller) { return Concat("challenge/", caller); }

}  // namespace

absl::StatusOr<std::string> SharedChallenges::Add(std::string_view caller,
                                                  PendingChallenge challenge) {
  const std::shared_ptr<const RootKeys> keys = keyring_.records().root_keys();
  if (keys == nullptr) return SealedError();
  stored::MPinChallenge record;
  record.set_request(challenge.request.SerializeAsString());
  record.set_realm_uid(std::string(core::AsText(challenge.realm_uid)));
  record.set_y(std::move(challenge.y));
  record.set_asked_at(challenge.asked_at);

  const Uid id = NewUid();
  const std::string sealed =
      keys->current.Seal({id, "", ChallengeRecord(caller)}, JoinRecord(record));
  const MPinSettings& settings = keyring_.options().mpin;
  ASSIGN_OR_RETURN(
      const bool dropped_one,
      keyring_.records().sharing()->PostChallenge(
          {caller, core::AsText(id)}, sealed, settings.challenge_seconds, settings.max_challenges));
  if (dropped_one) ++dropped_;
  return std::string(core::AsText(id));
}

absl::StatusOr<std::optional<PendingChallenge>> SharedChallenges::Take(std::string_view caller,
                                                                       std::string_view id) {
  const std::shared_ptr<const RootKeys> keys = keyring_.records().root_keys();
  if (keys == nullptr) return SealedError();
  Uid uid{};
  if (id.size() != uid.size()) return std::nullopt;
  core::Copy(core::AsBytes(id), uid);
  ASSIGN_OR_RETURN(const std::optional<std::string> sealed,
                   keyring_.records().sharing()->TakeChallenge({caller, id}));

  // One that does not open, as after a rotation of the root key, has simply lapsed.
  stored::MPinChallenge record;
  PendingChallenge challenge;
  if (!sealed || !SplitRecord(keys->Open({uid, "", ChallengeRecord(caller)}, *sealed), record) ||
      !challenge.request.ParseFromString(record.request())) {
    return std::nullopt;
  }
  core::Copy(core::AsBytes(record.realm_uid()), challenge.realm_uid);
  challenge.y = record.y();
  challenge.asked_at = record.asked_at();
  return std::optional(std::move(challenge));
}

}  // namespace mortise::keystore
