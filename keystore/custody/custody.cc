#include "keystore/custody/custody.h"

#include <utility>
#include <vector>

#include "keystore/base/checks.h"
#include "keystore/base/partial_change.h"
#include "keystore/base/reasons.h"
#include "keystore/custody/key_file.h"
#include "keystore/custody/passphrase.h"
#include "keystore/custody/reseal.h"
#include "keystore/custody/survey.h"
#include "keystore/custody/tpm.h"
#include "keystore/records/identity.h"

namespace mortise::keystore {
namespace {

constexpr std::int64_t kTimeForOthersToRotate = 120'000'000;  // Microseconds.

// The passphrase or the key file that the request has. Null if it has neither.
template <class Request>
absl::StatusOr<std::unique_ptr<Credential>> SecretIn(const Request& request) {
  if (request.has_passphrase()) return std::make_unique<Passphrase>(request.passphrase());
  if (!request.has_key_file()) return std::unique_ptr<Credential>();
  ASSIGN_OR_RETURN(KeyFile file, KeyFile::Parse(core::AsBytes(request.key_file())));
  return std::make_unique<KeyFile>(std::move(file));
}

absl::StatusOr<std::unique_ptr<Credential>> CredentialToAdd(const v1::AddProtectorRequest& request,
                                                            const Options& options) {
  if (request.has_passphrase() || request.has_key_file()) return SecretIn(request);
  if (!request.has_tpm()) {
    return Error(reason::kInvalidArgument, "set one of passphrase, key_file, tpm and dealing_id");
  }
  const auto& pcrs = request.tpm().pcrs();
  return std::make_unique<Tpm>(options.tpm, std::vector<std::uint32_t>(pcrs.begin(), pcrs.end()));
}

}  // namespace

Custody::Custody(Keyring& keyring, StoreHeader header)
    : keyring_(keyring),
      guard_(keyring, header.store_id()),
      header_(std::make_shared<const StoreHeader>(std::move(header))) {}

absl::Status Custody::GetStatus(Caller& /*caller*/, const v1::GetStatusRequest& /*request*/,
                                v1::GetStatusResponse& response) {
  Stats stats;
  keyring_.records().AddStats(stats);
  response.set_store_id(stats.store_id);
  response.set_keys(stats.keys);
  response.set_writable(stats.writable);
  response.set_shared(stats.shared);
  response.set_stale(stats.stale);
  response.set_replaced(stats.replaced);
  response.set_format(stats.format);
  guard_.Describe(stats, response);

  const SealState::Hold hold = keyring_.seal_state().HoldUnsealed();
  response.set_sealed(!hold);
  if (hold) {
    response.set_root_rotation_unfinished(keyring_.records().root_keys()->previous.has_value());
  }
  const std::lock_guard lock(state_mutex_);
  if (!hold) response.set_seal_cause(seal_cause_);
  response.set_lasting_seal(header_->has_lasting_seal());
  if (!hold && response.lasting_seal()) {
    response.set_seal_cause(Concat(LastingSealError(*header_).message()));
  }
  for (const stored::Protector& protector : header_->content().protectors()) {
    if (protector.has_quorum()) tally_.Describe(protector, !hold, *response.mutable_quorums());
  }
  response.set_fingerprint(FingerprintOf(header_->content().identity()));
  response.set_root_generation(header_->content().root_generation());
  return absl::OkStatus();
}

absl::Status Custody::Seal(Caller& caller, const v1::SealRequest& request,
                           v1::SealResponse& response) {
  RETURN_IF_ERROR(AuthorizeOnStore(caller, Right::kSeal));
  const std::lock_guard lock(seal_mutex_);
  if (request.lasting()) return SealToLast(caller, response);
  if (!starting_ && !keyring_.seal_state().is_unsealed()) caller.NoteUnchanged();
  starting_ = false;
  SetCause(Concat(caller.Name(), " sealed it"));
  if (!keyring_.seal_state().is_unsealed()) return absl::OkStatus();
  keyring_.Seal();
  tally_.Clear();
  keyring_.Log(LogLevel::kWarning, caller.Name(), " sealed the store");
  return absl::OkStatus();
}

absl::Status Custody::Unseal(Caller& caller, const v1::UnsealRequest& request,
                             v1::UnsealResponse& response) {
  RETURN_IF_ERROR(AuthorizeOnStore(caller, Right::kUnseal));
  const std::lock_guard lock(seal_mutex_);
  if (keyring_.seal_state().is_unsealed()) {
    caller.NoteUnchanged();
    return absl::OkStatus();
  }

  if (caller.MayRecover() && request.secret_case() != v1::UnsealRequest::SECRET_NOT_SET) {
    consent_ = {&caller, request.accept_rollback()};
  }
  const bool lasting = header()->has_lasting_seal();
  absl::StatusOr<std::string> protector =
      request.has_share() ? UnsealWithShare(caller, request, *response.mutable_receipt())
                          : UnsealAsAsked(request);
  response.set_overlooked(std::exchange(consent_, {}).overlooked);
  if (protector.ok()) {
    response.set_recovered(lasting && !protector->empty());
    response.set_protector(*std::move(protector));
    return absl::OkStatus();
  }
  if (HasReason(protector.status(), reason::kTooManyAttempts)) return protector.status();
  ++failed_unseals_;
  keyring_.Log(LogLevel::kWarning, caller.Name(),
               " failed to unseal the store: ", protector.status().message());
  return protector.status();
}

absl::Status Custody::UnsealAtStart() {
  const std::lock_guard lock(seal_mutex_);
  if (!starting_) return absl::OkStatus();
  absl::Status status = UnsealAsAsked({}).status();
  if (!status.ok()) SetCause(Concat(status.message()));
  return status;
}

absl::StatusOr<std::string> Custody::UnsealAsAsked(const v1::UnsealRequest& request) {
  const std::shared_ptr<const StoreHeader> current = header();
  ASSIGN_OR_RETURN(const auto secret, SecretIn(request));
  if (secret == nullptr) return UnsealWith(OpenUnattended(*current, keyring_.options()));
  ASSIGN_OR_RETURN(StoreHeader::Unsealed opened, Guess(*current, *secret));
  ProtectorSurvey(*current, &opened.keys, keyring_.options(), proofs_).NoteProof(opened.protector);
  return UnsealWith(std::move(opened));
}

absl::StatusOr<StoreHeader::Unsealed> Custody::Guess(const StoreHeader& header,
                                                     const Credential& credential) {
  const std::lock_guard lock(guess_mutex_);
  if (const auto wait = throttle_.Wait(Throttle::Clock::now()); wait.count() > 0) {
    return Error(reason::kTooManyAttempts, "too many wrong secrets: try again in ", wait.count(),
                 " s");
  }
  absl::StatusOr<StoreHeader::Unsealed> opened = header.Unseal(credential);
  opened.ok() ? throttle_.NoteSuccess() : throttle_.NoteFailure(Throttle::Clock::now());
  return opened;
}

absl::StatusOr<std::string> Custody::UnsealWith(absl::StatusOr<StoreHeader::Unsealed> opened) {
  RETURN_IF_ERROR(opened.status());
  RETURN_IF_ERROR(AdmitOpened(*opened));
  // The header's copy of the identity is not sealed, so derive it again from the keys.
  StoreHeader current = *header();
  RETURN_IF_ERROR(current.Replace(opened->keys, opened->keys));
  SetHeader(std::move(current));
  starting_ = false;
  tally_.Clear();
  keyring_.Unseal(std::make_shared<const RootKeys>(std::move(opened->keys)));
  keyring_.Log(LogLevel::kInfo, "unsealed the store with protector " + Quote(opened->protector));
  anchoring_due_ = true;
  // Do not wait for the maintenance thread: a script may set the TPM's owner password as soon as
  // this returns. A store without that thread, as under --check, must not write by itself.
  if (keyring_.options().maintenance_thread) {
    if (const absl::Status status = EndLastingSeal(); !status.ok()) {
      keyring_.Log(LogLevel::kWarning,
                   "until the store can be written, a restart needs the recovery protector again: ",
                   status.message());
    }
    if (const absl::Status status = AnchorTpmProtectors(); !status.ok()) {
      keyring_.Log(
          LogLevel::kWarning,
          "until the store can be written, an owner password would lock it out of its TPM: ",
          status.message());
    }
    TendCounter();
  }
  return std::move(opened->protector);
}

absl::Status Custody::AnchorTpmProtectors() {
  if (!anchoring_due_ || keyring_.options().tpm.empty()) return absl::OkStatus();
  const std::unique_lock lock(header_mutex_, std::try_to_lock);
  if (!lock) return absl::OkStatus();
  ASSIGN_OR_RETURN(const auto keys, Keys());
  const Tpm tpm(keyring_.options().tpm);
  StoreHeader changed = *header();
  changed.EditProtectors([&](stored::Protector& protector) {
    if (!tpm.Fits(protector)) return;
    if (const absl::Status status = tpm.Anchor(protector); !status.ok()) {
      keyring_.Log(LogLevel::kWarning, "protector ", Quote(protector.name()),
                   " may not outlast a TPM owner password: ", status.message());
    }
  });
  if (changed.content().SerializeAsString() != header()->content().SerializeAsString()) {
    RETURN_IF_ERROR(Commit(std::move(changed), keys));
    keyring_.Log(LogLevel::kInfo, "updated the TPM protectors for the storage key at 0x81000001");
  }
  anchoring_due_ = false;
  return absl::OkStatus();
}

absl::Status Custody::FollowHeader(const std::string& stored) {
  Records& records = keyring_.records();
  const std::unique_lock sealing(seal_mutex_, std::try_to_lock);
  if (!sealing || records.IsCurrentHeader(stored)) return absl::OkStatus();
  std::unique_lock changing(header_mutex_, std::try_to_lock);
  if (!changing) return absl::OkStatus();
  // Read again: `stored` may predate this daemon's own change, and would then undo it.
  ASSIGN_OR_RETURN(std::string latest, records.ReadHeader());
  ASSIGN_OR_RETURN(StoreHeader next, StoreHeader::Parse(latest));
  if (next.store_id() != header()->store_id()) {
    return Error(reason::kStoreUnavailable, "the database now holds another store: restart");
  }
  FollowLastingSeal(next, changing);

  std::shared_ptr<const RootKeys> keys = records.root_keys();
  if (keys != nullptr) {
    absl::StatusOr<RootKeys> reopened = next.Reopen(*keys);
    if (!reopened.ok()) {  // The root key has changed.
      absl::StatusOr<StoreHeader::Unsealed> opened = OpenUnattended(next, keyring_.options());
      if (!opened.ok()) {
        changing.unlock();  // A call with a hold may be waiting for it.
        SealForNewRootKey(opened.status());
        return absl::OkStatus();
      }
      reopened = std::move(opened->keys);
    }
    RETURN_IF_ERROR(next.Replace(*reopened, *reopened));
    keys = std::make_shared<const RootKeys>(*std::move(reopened));
  }
  records.SetRootKeys(std::move(keys), std::move(latest));
  SetHeader(std::move(next));
  others_rotating_ = Deadline::After(kTimeForOthersToRotate);
  return absl::OkStatus();
}

void Custody::SealForNewRootKey(const absl::Status& why) {
  const std::string cause = Concat("another replica rotated the root key, and ", why.message());
  SetCause(cause);
  starting_ = true;
  keyring_.Seal();
  tally_.Clear();
  keyring_.Log(LogLevel::kError, "sealed the store: " + cause);
}

absl::Status Custody::ListProtectors(Caller& caller, const v1::ListProtectorsRequest& /*request*/,
                                     v1::ListProtectorsResponse& response) {
  if (!caller.May(Right::kUnseal, ""))
    RETURN_IF_ERROR(AuthorizeOnStore(caller, Right::kProtectors));
  // The hold keeps a seal from returning while the root key is in use here.
  const SealState::Hold hold = keyring_.seal_state().HoldUnsealed();
  const std::shared_ptr<const StoreHeader> current = header();
  std::shared_ptr<const RootKeys> keys = hold ? keyring_.records().root_keys() : nullptr;
  // After a rotation between those two reads, the keys would make every protector look damaged.
  if (keys != nullptr && keys->current.generation() != current->content().root_generation()) {
    keys = nullptr;
  }
  const ProtectorSurvey survey(*current, keys.get(), keyring_.options(), proofs_);
  for (const stored::Protector& protector : current->content().protectors()) {
    RETURN_IF_ERROR(caller.CheckWaiting());
    *response.add_protectors() = survey.Describe(protector);
  }
  return absl::OkStatus();
}

absl::Status Custody::AddProtector(Caller& caller, const v1::AddProtectorRequest& request,
                                   v1::AddProtectorResponse& response) {
  RETURN_IF_ERROR(AuthorizeOnStore(caller, Right::kProtectors));
  ASSIGN_OR_RETURN(const auto credential, request.has_dealing_id()
                                              ? TakeDealt(request)
                                              : CredentialToAdd(request, keyring_.options()));
  const std::lock_guard lock(header_mutex_);
  ASSIGN_OR_RETURN(const auto keys, Keys());
  StoreHeader changed = *header();
  RETURN_IF_ERROR(keyring_.ConfirmDurable());
  RETURN_IF_ERROR(changed.Add(*keys, request.name(), *credential, keyring_.Now()));
  const ProtectorSurvey survey(changed, keys.get(), keyring_.options(), proofs_);
  RETURN_IF_ERROR(RequireApproval(caller, v1::APPROVED_ACTION_ADD_PROTECTOR));
  // Nobody has yet shown that the holders of encrypted shares can open them.
  if (!changed.content().protectors().rbegin()->quorum().encrypted()) {
    survey.NoteProof(request.name());
  }
  *response.mutable_protector() = survey.Describe(*changed.content().protectors().rbegin());
  RETURN_IF_ERROR(caller.CheckWaiting());
  RETURN_IF_ERROR(Commit(std::move(changed), keys));
  keyring_.Log(LogLevel::kInfo, caller.Name(), " added protector ", Quote(request.name()));
  return absl::OkStatus();
}

absl::Status Custody::RemoveProtector(Caller& caller, const v1::RemoveProtectorRequest& request,
                                      v1::RemoveProtectorResponse& /*response*/) {
  RETURN_IF_ERROR(AuthorizeOnStore(caller, Right::kProtectors));
  const std::lock_guard lock(header_mutex_);
  ASSIGN_OR_RETURN(const auto keys, Keys());
  StoreHeader changed = *header();
  RETURN_IF_ERROR(keyring_.ConfirmDurable());
  RETURN_IF_ERROR(changed.Remove(request.name()));
  const ProtectorSurvey survey(changed, keys.get(), keyring_.options(), proofs_);
  ASSIGN_OR_RETURN(const auto proof, SecretIn(request));
  if (proof != nullptr) {
    const absl::StatusOr<StoreHeader::Unsealed> opened = Guess(changed, *proof);
    if (HasReason(opened.status(), reason::kWrongSecret)) {
      return Error(reason::kWrongSecret, proof->Describe(), " opens no protector that would stay");
    }
    RETURN_IF_ERROR(opened.status());
    survey.NoteProof(opened->protector);
  }
  RETURN_IF_ERROR(survey.CheckOneWorks(request.name()));
  RETURN_IF_ERROR(caller.CheckWaiting());
  RETURN_IF_ERROR(Commit(std::move(changed), keys));
  keyring_.Log(LogLevel::kInfo, caller.Name(), " removed protector ", Quote(request.name()));
  return absl::OkStatus();
}

// Three steps, after each of which the store is whole: the header takes the new key and keeps the
// old; the records move from one to the other; the header drops the old.
absl::Status Custody::RotateRootKey(Caller& caller, const v1::RotateRootKeyRequest& /*request*/,
                                    v1::RotateRootKeyResponse& response) {
  RETURN_IF_ERROR(AuthorizeOnStore(caller, Right::kRotateRoot));
  const std::lock_guard lock(header_mutex_);
  // Finish any earlier rotation, and still begin a new one: the earlier one's root key may be known
  // to a protector that has since been removed.
  ASSIGN_OR_RETURN(auto keys, Keys());
  const bool unfinished = keys->previous.has_value();
  RETURN_IF_ERROR(FinishRotation(caller).status());
  const absl::Status begun = [&]() -> absl::Status {
    RETURN_IF_ERROR(caller.CheckWaiting());
    ASSIGN_OR_RETURN(keys, Keys());
    return ReplaceKeys(*keys, NextRootKeys(*keys));
  }();
  RETURN_IF_ERROR(unfinished ? MarkHasChanged(begun) : begun);
  const absl::StatusOr<std::uint64_t> damaged = FinishRotation(caller);
  if (!damaged.ok()) return MarkHasChanged(damaged.status());  // The new key is in force.
  response.set_damaged_records(*damaged);
  response.set_root_generation(header()->content().root_generation());
  return absl::OkStatus();
}

absl::Status Custody::ResumeRotation(const Caller& caller) {
  const std::unique_lock lock(header_mutex_, std::try_to_lock);
  return lock && others_rotating_.Passed() ? FinishRotation(caller).status() : absl::OkStatus();
}

absl::StatusOr<std::uint64_t> Custody::FinishRotation(const Caller& caller) {
  ASSIGN_OR_RETURN(const auto keys, Keys());
  if (!keys->previous) return 0;
  ASSIGN_OR_RETURN(const std::uint64_t damaged, ResealRecords(caller, keyring_.records()));
  RETURN_IF_ERROR(ReplaceKeys(*keys, {keys->current, std::nullopt, keys->store_secret}));
  keyring_.Log(LogLevel::kInfo, "rotated the root key to generation ", keys->current.generation());
  return damaged;
}

absl::Status Custody::ReplaceKeys(const RootKeys& keys, RootKeys next) {
  StoreHeader changed = *header();
  RETURN_IF_ERROR(changed.Replace(keys, next));
  return Commit(std::move(changed), std::make_shared<const RootKeys>(std::move(next)));
}

absl::Status Custody::Commit(StoreHeader changed, const std::shared_ptr<const RootKeys>& keys) {
  Records& records = keyring_.records();
  guard_.PrepareHeader(changed, *keys);
  Change change;
  change.header = changed.content().SerializeAsString();
  change.may_use_reserve = changed.content().lasting_seal() != header()->content().lasting_seal();
  absl::Status status = records.Commit(change);
  if (!status.ok()) {
    // A failed commit may still have been stored. If the header cannot be read to find out, keeping
    // the old keys is safe: both headers open whatever those keys seal.
    if (records.ReadHeader().value_or("") != *change.header) return status;
  }
  records.SetRootKeys(keys, change.header);
  SetHeader(std::move(changed));
  return status;
}

absl::StatusOr<std::shared_ptr<const RootKeys>> Custody::Keys() const {
  std::shared_ptr<const RootKeys> keys = keyring_.records().root_keys();
  if (keys == nullptr) return SealedError();
  return keys;
}

std::shared_ptr<const StoreHeader> Custody::header() const {
  const std::lock_guard lock(state_mutex_);
  return header_;
}

void Custody::SetHeader(StoreHeader header) {
  const std::lock_guard lock(state_mutex_);
  header_ = std::make_shared<const StoreHeader>(std::move(header));
}

void Custody::SetCause(std::string cause) {
  const std::lock_guard lock(state_mutex_);
  seal_cause_ = std::move(cause);
}

}  // namespace mortise::keystore
