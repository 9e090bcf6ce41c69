// Storing material that comes from outside, whether it came plain or wrapped.
#pragma once

#include <cstdint>

#include "keystore/base/checks.h"
#include "keystore/keyring/keyring.h"
#include "keystore/keyring/policy.h"

namespace mortise::keystore {

// Checks both, for Keyring::Create.
absl::StatusOr<stored::Key> NewKeySettings(const v1::KeyPolicy& policy, const Labels& labels);

// Zero expects nothing.
absl::Status CheckLatestVersion(const StoredKey& key, std::uint32_t expected);

// Checks the caller's right on the name, and that the fields which both requests have fit together.
template <class Request>
absl::Status CheckImportTarget(const Caller& caller, const Request& request) {
  const bool new_version = request.as_new_version();
  RETURN_IF_ERROR(Authorize(caller, new_version ? Right::kRotate : Right::kCreate, request.name()));
  if (!new_version && (request.staged() || request.expected_latest_version() != 0)) {
    return Error(reason::kUnusedField, "staged and expected_latest_version need as_new_version");
  }
  if (new_version && (request.policy().ByteSizeLong() != 0 || !request.labels().empty())) {
    return Error(reason::kUnusedField,
                 "a new version takes its key's policy and labels: change those with UpdateKey");
  }
  return absl::OkStatus();
}

// The algorithm of the key that gains a version. `named`, unless it is null, must be the same.
absl::StatusOr<const Algorithm*> AlgorithmForLife(const StoredKey& key, const Algorithm* named);

// Makes a key, or a version of one, from material that came unwrapped.
absl::StatusOr<StoredKey> ImportPlainKey(Keyring& keyring, Caller& caller,
                                         const v1::ImportKeyRequest& request);

}  // namespace mortise::keystore
