#include "keystore/services/mpin/open_realm.h"

#include "core/scheme/mpin_server.h"
#include "keystore/base/checks.h"
#include "keystore/keyring/key_lookup.h"
#include "keystore/services/mpin/realms.h"

namespace mortise::keystore {

namespace reason {
constexpr Reason kClockNotSet{Code::kFailedPrecondition, "CLOCK_NOT_SET"};
constexpr Reason kReservedIdentity{Code::kInvalidArgument, "RESERVED_IDENTITY"};
}  // namespace reason

absl::StatusOr<OpenRealm> OpenRealm::Find(Keyring& keyring, Caller& caller, const v1::KeyRef& ref,
                                          Right right, Operation operation) {
  ASSIGN_OR_RETURN(VersionHandle key, FindUsable(keyring, caller, {ref, right, operation}));
  return OpenRealm(std::move(key));
}

absl::StatusOr<core::mpin::Identity> OpenRealm::Identify(std::string_view identity) const {
  RETURN_IF_ERROR(CheckIdentity(identity));
  const core::mpin::Identity hashed(material().curve(), core::AsBytes(identity));
  if (!hashed.reserved()) return hashed;
  return Error(reason::kReservedIdentity,
               core::mpin::Describe(core::mpin::Fault::kReservedIdentity));
}

absl::Status CheckIdentity(std::string_view identity) {
  if (identity.empty()) return Error(reason::kInvalidArgument, "the identity is missing");
  return CheckSize("an identity", identity.size(), kMaxIdentityBytes);
}

absl::StatusOr<core::mpin::Day> PermitDayAt(std::int64_t seconds) {
  const auto day = static_cast<core::mpin::Day>(seconds / core::mpin::kSecondsPerDay);
  if (day != core::mpin::kNoPermits) return day;
  return Error(reason::kClockNotSet,
               "time permits need the date, and this machine's clock says 1 January 1970: set it");
}

}  // namespace mortise::keystore
