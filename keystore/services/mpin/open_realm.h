// The steps that the M-Pin calls begin with.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/scheme/mpin.h"
#include "keystore/algorithms/mpin_realm.h"
#include "keystore/keyring/keyring.h"
#include "keystore/services/mpin/ledger.h"

namespace mortise::keystore {

// One usable version of a realm.
class OpenRealm {
 public:
  static absl::StatusOr<OpenRealm> Find(Keyring& keyring, Caller& caller, const v1::KeyRef& ref,
                                        Right right, Operation operation);

  const LoadedVersion& key() const { return *key_; }
  const RealmMaterial& material() const { return RealmMaterial::Of(*key_->material); }
  RealmRef ref() const { return {key_->key_name, key_->uid}; }
  // For issuing and logging in, so it refuses a reserved identity.
  absl::StatusOr<core::mpin::Identity> Identify(std::string_view identity) const;

 private:
  explicit OpenRealm(VersionHandle key) : key_(std::move(key)) {}

  VersionHandle key_;
};

// Only the size, so that an operator can see and revoke a reserved identity too.
absl::Status CheckIdentity(std::string_view identity);

// The day of a time in seconds. The first day of 1970 has no permits, and shows an unset clock.
absl::StatusOr<core::mpin::Day> PermitDayAt(std::int64_t seconds);

}  // namespace mortise::keystore
