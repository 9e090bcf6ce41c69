// mortise mpin: seeing and setting who may log in.
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "client/cli/commands.h"
#include "client/cli/mpin_options.h"
#include "client/cli/prompt.h"

namespace mortise::cli {
namespace {

constexpr std::string_view kIdentityStatePrefix = "IDENTITY_STATE_";

std::string IdentityStateText(v1::IdentityState state) {
  if (!v1::IdentityState_IsValid(state)) return "unknown";
  return absl::AsciiStrToLower(v1::IdentityState_Name(state).substr(kIdentityStatePrefix.size()));
}

template <class Request>
absl::StatusOr<Request> AboutIdentity(const Arguments& arguments) {
  Request request;
  request.set_realm(arguments.Text("REALM"));
  ASSIGN_OR_RETURN(*request.mutable_identity(), IdentityOf(arguments));
  return request;
}

absl::Status ShowIdentity(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const auto request, AboutIdentity<v1::GetIdentityRequest>(arguments));
  ASSIGN_OR_RETURN(const v1::GetIdentityResponse response, Call(arguments, request));
  return Report(arguments, response,
                absl::StrCat(request.identity(), " is ", IdentityStateText(response.state()),
                             " (failed logins in a row: ", response.failures(), ")"));
}

// A help desk that unlocks whoever asks must not let a leaver back in unawares.
absl::Status CheckNotRevoked(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const auto request, AboutIdentity<v1::GetIdentityRequest>(arguments));
  const absl::StatusOr<v1::GetIdentityResponse> found = Call(arguments, request);
  RETURN_IF_ERROR(found.status());
  if (found->state() != v1::IDENTITY_STATE_REVOKED) return absl::OkStatus();
  return absl::FailedPreconditionError(request.identity() +
                                       " is revoked: give --force to undo that");
}

template <v1::IdentityState kState>
absl::Status PutIdentityInState(const Arguments& arguments) {
  if (kState != v1::IDENTITY_STATE_REVOKED && !arguments.Has("--force")) {
    RETURN_IF_ERROR(CheckNotRevoked(arguments));
  }
  ASSIGN_OR_RETURN(auto request, AboutIdentity<v1::SetIdentityStateRequest>(arguments));
  request.set_state(kState);
  ASSIGN_OR_RETURN(const auto response, Call(arguments, request));
  return Report(arguments, response, request.identity() + " is now " + IdentityStateText(kState));
}

void PrintIdentities(const v1::ListIdentitiesResponse& all) {
  std::vector<Row> rows = {{"STATE", "FAILURES", "STRANGER", "IDENTITY"}};
  for (const v1::IdentityInfo& info : all.identities()) {
    rows.push_back({IdentityStateText(info.state()), std::to_string(info.failures()),
                    info.stranger() ? "yes" : "no", info.identity()});
  }
  for (const std::string& hash : all.damaged())
    rows.push_back({"damaged", "-", "-", "sha256:" + hash});
  PrintTable(rows);
}

absl::Status ListIdentities(const Arguments& arguments) {
  v1::ListIdentitiesRequest request;
  request.set_realm(arguments.Text("REALM"));
  request.set_page_size(client::kMaxPageSize);
  const std::string name = absl::AsciiStrToUpper(arguments.Text("--state", "unspecified"));
  v1::IdentityState state{};
  v1::IdentityState_Parse(std::string(kIdentityStatePrefix) + name, &state);
  request.set_state(state);

  ASSIGN_OR_RETURN(const client::Client daemon, Connect(arguments));
  v1::ListIdentitiesResponse all;
  do {
    ASSIGN_OR_RETURN(const v1::ListIdentitiesResponse page, daemon.Call(request));
    all.mutable_identities()->MergeFrom(page.identities());
    all.mutable_damaged()->MergeFrom(page.damaged());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  auto& identities = *all.mutable_identities();
  std::sort(identities.pointer_begin(), identities.pointer_end(),
            [](const auto* a, const auto* b) { return a->identity() < b->identity(); });
  if (arguments.json()) {
    RETURN_IF_ERROR(Report(arguments, all, ""));
  } else {
    PrintIdentities(all);
  }
  if (all.damaged().empty()) return absl::OkStatus();
  return client::Error(absl::StatusCode::kDataLoss, "DAMAGED_RECORD",
                       "some identities have a damaged record, and cannot log in: revoke each, or "
                       "unlock it with --force");
}

absl::Status ForgetStrangers(const Arguments& arguments) {
  v1::ForgetStrangersRequest request;
  request.set_realm(arguments.Text("REALM"));
  RETURN_IF_ERROR(Confirm(arguments, "give fresh guesses at every token that has never logged in"));
  ASSIGN_OR_RETURN(const v1::ForgetStrangersResponse response, Call(arguments, request));
  return Report(arguments, response, absl::StrCat("strangers forgotten: ", response.forgotten()));
}

}  // namespace

Commands MPinIdentityCommands() {
  const Parameters whose = Parameters{RealmParameter()} + IdentityParameters();
  const Parameters force = {Flag("--force", "Even if it is revoked, or its record damaged")};
  return {
      {"mpin status",
       "Show whether an identity may log in",
       whose,
       {"mortise mpin status site ada@example.org"},
       ShowIdentity},
      {"mpin lock",
       "Refuse an identity until it is unlocked",
       whose + force,
       {"mortise mpin lock site ada@example.org"},
       PutIdentityInState<v1::IDENTITY_STATE_LOCKED>},
      {"mpin unlock",
       "Let an identity log in again, and clear its failures",
       whose + force,
       {"mortise mpin unlock site ada@example.org"},
       PutIdentityInState<v1::IDENTITY_STATE_ACTIVE>},
      {"mpin revoke",
       "Refuse an identity for good, on this daemon",
       whose,
       {"mortise mpin revoke site bo@example.org"},
       PutIdentityInState<v1::IDENTITY_STATE_REVOKED>},
      {"mpin list",
       "List the locked and the revoked identities",
       {RealmParameter(),
        Choice("--state", {"active", "locked", "revoked"}, "Those in this state instead")},
       {"mortise mpin list site"},
       ListIdentities},
      {"mpin forget-strangers",
       "Drop the counts of identities that have never logged in",
       {RealmParameter(), YesFlag()},
       {"mortise mpin forget-strangers site --yes"},
       ForgetStrangers,
       "It makes room in a realm that invented identities have filled. Revocations stay."},
  };
}

}  // namespace mortise::cli
