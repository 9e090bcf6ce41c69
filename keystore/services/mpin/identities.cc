// An operator's calls. They need no version of the realm, so they work on a disabled one too.
#include <algorithm>
#include <limits>

#include "keystore/base/partial_change.h"
#include "keystore/keyring/key_lookup.h"
#include "keystore/keyring/paging.h"
#include "keystore/services/mpin/open_realm.h"
#include "keystore/services/mpin/realms.h"
#include "keystore/services/mpin/standing.h"

namespace mortise::keystore {
namespace {

// How many times a page reads the store, at most, before it ends short.
constexpr int kScansPerPage = 16;

absl::StatusOr<RealmRef> RealmToManage(Keyring& keyring, Caller& caller, const std::string& name,
                                       Right right) {
  // Whoever may unlock must be able to see what is locked.
  if (caller.May(Right::kUnlock, name)) right = Right::kUnlock;
  v1::KeyRef ref;
  ref.set_name(name);
  ASSIGN_OR_RETURN(const VersionHandle key, FindVersion(keyring, caller, ref, right));
  RETURN_IF_ERROR(key->algorithm->CheckOperation(kAuthenticate));
  return RealmRef{name, key->uid};
}

absl::Status UnknownIdentityState() {
  return Error(reason::kInvalidArgument, "state must be active, locked or revoked");
}

bool IsFilingName(std::string_view text) {
  return text.size() == FilingName("").size() &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace

absl::Status MPinRealms::GetIdentity(Caller& caller, const v1::GetIdentityRequest& request,
                                     v1::GetIdentityResponse& response) {
  ASSIGN_OR_RETURN(const RealmRef realm,
                   RealmToManage(keyring_, caller, request.realm(), Right::kRead));
  RETURN_IF_ERROR(CheckIdentity(request.identity()));
  ASSIGN_OR_RETURN(const Ledger::Record record, ledger_->Read(realm, request.identity()));
  response.set_state(StateOf(record, keyring_.options().mpin));
  response.set_failures(record.failures());
  return absl::OkStatus();
}

absl::Status MPinRealms::SetIdentityState(Caller& caller,
                                          const v1::SetIdentityStateRequest& request,
                                          v1::SetIdentityStateResponse& /*response*/) {
  ASSIGN_OR_RETURN(const RealmRef realm,
                   RealmToManage(keyring_, caller, request.realm(), Right::kUnlock));
  RETURN_IF_ERROR(CheckIdentity(request.identity()));
  const v1::IdentityState state = request.state();
  if (state == v1::IDENTITY_STATE_UNSPECIFIED || !v1::IdentityState_IsValid(state)) {
    return UnknownIdentityState();
  }
  if (absl::StatusOr<Ledger::Record> record = ledger_->Read(realm, request.identity());
      record.ok() && keyring_.records().writable()) {
    const std::string before = record->SerializeAsString();
    SetStateOf(*record, state);
    if (record->SerializeAsString() == before) {
      caller.NoteUnchanged();
      return keyring_.ConfirmDurable();
    }
  }
  // A damaged record has lost its list of proofs. To stop replays, its substitute refuses every
  // timestamp that could have been accepted by now.
  const std::uint64_t newest =
      absl::ToUnixSeconds(keyring_.Now()) + keyring_.options().mpin.clock_window_seconds;
  Ledger::Record substitute;
  substitute.set_identity(request.identity());
  substitute.set_known(true);
  substitute.set_forgotten_until(static_cast<std::uint32_t>(
      std::min<std::uint64_t>(newest, std::numeric_limits<std::uint32_t>::max())));

  RETURN_IF_ERROR(caller.BeginChange());
  const auto set_state = [state](Ledger::Record& record) {
    SetStateOf(record, state);
    return true;
  };
  return ledger_->Update(realm, request.identity(), Ledger::By::kOperator, set_state, &substitute);
}

absl::Status MPinRealms::ListIdentities(Caller& caller, const v1::ListIdentitiesRequest& request,
                                        v1::ListIdentitiesResponse& response) {
  ASSIGN_OR_RETURN(const RealmRef realm,
                   RealmToManage(keyring_, caller, request.realm(), Right::kRead));
  const v1::IdentityState wanted = request.state();
  if (!v1::IdentityState_IsValid(wanted)) return UnknownIdentityState();
  std::string after = request.page_token();
  if (!after.empty() && !IsFilingName(after)) return BadPageToken();

  response.Clear();
  const auto has_room = [&] { return response.identities_size() < PageSize(request.page_size()); };
  const auto add = [&](const Ledger::Record& record) {
    const v1::IdentityState state = StateOf(record, keyring_.options().mpin);
    if (wanted == v1::IDENTITY_STATE_UNSPECIFIED ? state != v1::IDENTITY_STATE_ACTIVE
                                                 : state == wanted) {
      v1::IdentityInfo& listed = *response.add_identities();
      listed.set_identity(record.identity());
      listed.set_state(state);
      listed.set_failures(record.failures());
      listed.set_stranger(!record.known());
    }
    return has_room();
  };
  std::vector<std::string> damaged;
  for (int scan = 0; scan < kScansPerPage && has_room(); ++scan) {
    RETURN_IF_ERROR(caller.CheckWaiting());
    ASSIGN_OR_RETURN(after, ledger_->Scan(realm, after, add, damaged));
    if (after.empty()) break;
  }
  response.mutable_damaged()->Assign(damaged.begin(), damaged.end());
  response.set_next_page_token(after);
  return absl::OkStatus();
}

absl::Status MPinRealms::ForgetStrangers(Caller& caller, const v1::ForgetStrangersRequest& request,
                                         v1::ForgetStrangersResponse& response) {
  ASSIGN_OR_RETURN(const RealmRef realm,
                   RealmToManage(keyring_, caller, request.realm(), Right::kUnlock));
  RETURN_IF_ERROR(caller.BeginChange());
  std::uint32_t forgotten = 0;
  const auto forget_all = [&]() -> absl::Status {
    std::string after;
    do {
      RETURN_IF_ERROR(caller.CheckWaiting());
      ASSIGN_OR_RETURN(after, ledger_->ForgetStrangers(realm, after, forgotten));
    } while (!after.empty());
    return absl::OkStatus();
  };
  if (const absl::Status status = forget_all(); !status.ok()) {
    return forgotten > 0 ? MarkHasChanged(status) : status;
  }
  if (forgotten == 0) caller.NoteUnchanged();
  response.set_forgotten(forgotten);
  return absl::OkStatus();
}

}  // namespace mortise::keystore
