// Storing material that comes from outside, whether it came plain or wrapped.
#pragma once

#include <cstdint>
#include <string>

#include "keystore/base/checks.h"
#include "keystore/keyring/keyring.h"
#include "keystore/keyring/policy.h"

namespace mortise::keystore {

// Checks both, for Keyring::Create.
absl::StatusOr<stored::Key> NewKeySettings(const v1::KeyPolicy& policy, const Labels& labels);

// Zero expects nothing.
absl::Status CheckLatestVersion(const StoredKey& key, std::uint32_t expected);

// Where the material is to go: the fields that both requests have.
struct ImportTarget {
  template <class Request>
  explicit ImportTarget(const Request& request)
      : name(request.name()),
        policy(request.policy()),
        labels(request.labels()),
        as_new_version(request.as_new_version()),
        staged(request.staged()),
        expected_latest_version(request.expected_latest_version()) {}

  // The caller's right on the name, and that the fields fit together.
  absl::Status Check(const Caller& caller) const;

  const std::string& name;
  const v1::KeyPolicy& policy;
  const Labels& labels;
  bool as_new_version;
  bool staged;
  std::uint32_t expected_latest_version;
};

// The algorithm of the key that gains a version. `named`, unless it is null, must be the same.
absl::StatusOr<const Algorithm*> AlgorithmForLife(const StoredKey& key, const Algorithm* named);

// Makes a key, or a version of one, from material that came unwrapped.
absl::StatusOr<StoredKey> ImportPlainKey(Keyring& keyring, Caller& caller,
                                         const v1::ImportKeyRequest& request);

}  // namespace mortise::keystore
