// An authority's calls, and the one that brings its server secret to a server.
#include "core/ct/secret.h"
#include "keystore/base/checks.h"
#include "keystore/keyring/key_import.h"
#include "keystore/services/mpin/open_realm.h"
#include "keystore/services/mpin/realms.h"

namespace mortise::keystore {

absl::Status MPinRealms::IssueClientSecret(Caller& caller,
                                           const v1::IssueClientSecretRequest& request,
                                           v1::IssueClientSecretResponse& response) {
  ASSIGN_OR_RETURN(const OpenRealm realm,
                   OpenRealm::Find(keyring_, caller, request.realm(), Right::kIssue, kIssue));
  ASSIGN_OR_RETURN(const core::mpin::Identity identity, realm.Identify(request.identity()));
  const core::G1Point secret = core::mpin::IssueClientSecret(realm.material().master(), identity);
  response.mutable_client_secret()->assign(core::AsText(secret.encoded()));
  response.set_version(realm.key().version);
  response.set_algorithm(realm.key().algorithm->name);
  return absl::OkStatus();
}

absl::Status MPinRealms::IssueTimePermit(Caller& caller, const v1::IssueTimePermitRequest& request,
                                         v1::IssueTimePermitResponse& response) {
  const bool as_issuer = caller.May(Right::kIssue, request.realm().name());
  const Right right = as_issuer ? Right::kIssue : Right::kPermit;
  ASSIGN_OR_RETURN(const OpenRealm realm,
                   OpenRealm::Find(keyring_, caller, request.realm(), right, kIssue));
  ASSIGN_OR_RETURN(const core::mpin::Identity identity, realm.Identify(request.identity()));
  core::mpin::Day day = request.day();
  if (day == core::mpin::kNoPermits) {
    ASSIGN_OR_RETURN(day, PermitDayAt(absl::ToUnixSeconds(keyring_.Now())));
  }
  // No timestamp reaches a later day, so this is likely a time in seconds.
  if (day > core::mpin::kLastDay) {
    return Error(reason::kInvalidArgument, "day counts days since 1970, and is at most ",
                 core::mpin::kLastDay, ", not ", day);
  }
  const core::G1Point permit =
      core::mpin::IssueTimePermit(realm.material().master(), identity, day);
  response.mutable_time_permit()->assign(core::AsText(permit.encoded()));
  response.set_day(day);
  response.set_algorithm(realm.key().algorithm->name);
  return absl::OkStatus();
}

absl::Status MPinRealms::IssueServerSecret(Caller& caller,
                                           const v1::IssueServerSecretRequest& request,
                                           v1::IssueServerSecretResponse& response) {
  ASSIGN_OR_RETURN(const OpenRealm realm,
                   OpenRealm::Find(keyring_, caller, request.realm(), Right::kIssue, kIssue));
  const core::G2Point& secret = realm.material().server().secret();
  response.mutable_server_secret()->assign(core::AsText(secret.encoded()));
  response.set_algorithm(ServerAlgorithm(secret.curve()).name);
  return absl::OkStatus();
}

absl::Status MPinRealms::ImportServerSecret(Caller& caller,
                                            const v1::ImportServerSecretRequest& request,
                                            v1::ImportServerSecretResponse& response) {
  const v1::CreateKeyRequest& realm = request.realm();
  const Right right = request.as_new_version() ? Right::kRotate : Right::kCreate;
  RETURN_IF_ERROR(Authorize(caller, right, realm.name()));
  const absl::StatusOr<const Algorithm*> algorithm = FindAlgorithm(realm.algorithm());
  if (!algorithm.ok() || (*algorithm)->operations != kAuthenticate) {
    return Error(reason::kInvalidArgument, "a server secret needs an algorithm such as ",
                 "\"mpin-server-bls381\", not ", Quote(realm.algorithm()));
  }
  std::vector<std::unique_ptr<const KeyMaterial>> shares;
  for (const std::string& share : request.shares()) {
    if (shares.size() > kMaxAuthorities) break;  // Enough to be refused.
    ASSIGN_OR_RETURN(shares.emplace_back(), (*algorithm)->ImportSecret(core::AsBytes(share)));
  }
  ASSIGN_OR_RETURN(const auto sum, AddServerSecrets(shares));

  v1::ImportKeyRequest import;
  import.set_name(realm.name());
  import.set_algorithm(realm.algorithm());
  import.set_as_new_version(request.as_new_version());
  *import.mutable_policy() = realm.policy();
  *import.mutable_labels() = realm.labels();
  std::string& secret = *import.mutable_raw_secret();
  secret = core::AsText(RealmMaterial::Of(*sum).server().secret().encoded());
  const absl::StatusOr<StoredKey> imported = ImportPlainKey(keyring_, caller, import);
  core::WipeBytes(core::AsMutableBytes(secret));
  if (imported.ok()) imported->Describe(*response.mutable_key());
  return imported.status();
}

}  // namespace mortise::keystore
