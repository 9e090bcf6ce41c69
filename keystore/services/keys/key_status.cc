#include "keystore/services/keys/key_status.h"

#include <algorithm>

#include "common/unset_clock.h"
#include "keystore/base/limits.h"
#include "keystore/base/reasons.h"
#include "keystore/keyring/stored_chains.h"

namespace mortise::keystore {
namespace {

absl::StatusOr<v1::KeyState> ReadKeyState(Records::Reader& reader, const StoredKey& key) {
  const absl::Status primary = reader.Version(key, key.record.primary_version()).status();
  if (absl::IsDataLoss(primary)) return v1::KEY_STATE_DAMAGED;
  RETURN_IF_ERROR(primary);
  switch (key.Primary().state()) {
    case v1::VERSION_STATE_ENABLED:
      return v1::KEY_STATE_ENABLED;
    case v1::VERSION_STATE_DESTROYED:
      return v1::KEY_STATE_DESTROYED;
    default:
      return v1::KEY_STATE_DISABLED;
  }
}

bool HasWantedState(const v1::KeyFilter& filter, v1::KeyState state) {
  const auto& wanted = filter.states();
  return wanted.empty() || std::find(wanted.begin(), wanted.end(), state) != wanted.end();
}

bool ExpiresBy(const v1::KeyStatus& status, std::int64_t seconds) {
  return (status.has_expire_time() && status.expire_time().seconds() <= seconds) ||
         (status.has_certificate_expire_time() &&
          status.certificate_expire_time().seconds() <= seconds);
}

}  // namespace

absl::Status CheckKeyFilter(const Keyring& keyring, const v1::KeyFilter& filter) {
  if (filter.states_size() > v1::KeyState_ARRAYSIZE) {
    return Error(reason::kInvalidArgument, "filter.states must name each state once at most");
  }
  for (const int state : filter.states()) {
    if (state != v1::KEY_STATE_UNSPECIFIED && v1::KeyState_IsValid(state)) continue;
    return Error(reason::kInvalidArgument, "filter.states has the unknown state ", state);
  }
  for (const auto* span : {&filter.expires_within(), &filter.unused_for()}) {
    if (span->seconds() >= 0 && span->nanos() >= 0 && span->seconds() <= kLastUnixSecond) continue;
    return Error(reason::kInvalidArgument, "a filter's time must be from 0 to 8,000 years");
  }
  if ((filter.has_expires_within() || filter.has_unused_for()) && !IsClockSet(keyring.Now())) {
    return Error(reason::kClockWrong, "the daemon's clock shows ",
                 UtcMinuteOf(absl::ToUnixSeconds(keyring.Now())),
                 ", so it cannot filter by time: set the clock");
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> ReadKeyStatus(Keyring& keyring, Records::Reader& reader, const StoredKey& key,
                                   const v1::KeyFilter& filter, v1::Key& described) {
  const absl::Time now = keyring.Now();
  v1::KeyStatus& status = *described.mutable_status();
  ASSIGN_OR_RETURN(const v1::KeyState state, described.has_deletion()
                                                 ? v1::KEY_STATE_PENDING_DELETION
                                                 : ReadKeyState(reader, key));
  status.set_state(state);
  if (key.in_memory || described.has_deletion()) {
    const absl::Duration left = key.in_memory
                                    ? absl::Microseconds(key.in_memory->deadline.MicrosecondsLeft())
                                    : absl::Seconds(described.deletion().remaining().seconds());
    status.mutable_expire_time()->set_seconds(
        std::min(absl::ToUnixSeconds(now + left), kLastUnixSecond));
  }
  if (key.IsCertified()) {
    *status.mutable_certificate_expire_time() = key.Primary().certificate_expire_time();
  }
  ASSIGN_OR_RETURN(const LastUses::Finding use, keyring.last_uses().Find(reader, key, now));
  if (use.last_use) status.mutable_last_use_time()->set_seconds(*use.last_use);
  status.set_undated_use(use.undated);

  const std::int64_t today = absl::ToUnixSeconds(now);
  return HasWantedState(filter, state) &&
         (!filter.has_expires_within() ||
          ExpiresBy(status, today + filter.expires_within().seconds())) &&
         (!filter.has_unused_for() ||
          (!use.undated && use.idle_since <= today - filter.unused_for().seconds()));
}

bool NoteDamagedKey(const v1::KeyFilter& filter, v1::Key& described) {
  described.mutable_status()->set_state(v1::KEY_STATE_DAMAGED);
  return HasWantedState(filter, v1::KEY_STATE_DAMAGED) && !filter.has_expires_within() &&
         !filter.has_unused_for();
}

}  // namespace mortise::keystore
