#include "keystore/services/mpin/standing.h"

#include <algorithm>
#include <cstdlib>

namespace mortise::keystore {
namespace {

std::optional<v1::Outcome> RefusalByOperator(const stored::MPinIdentity& record) {
  if (record.revoked()) return v1::OUTCOME_REVOKED;
  if (record.locked()) return v1::OUTCOME_LOCKED;
  return std::nullopt;
}

bool IsExhausted(const stored::MPinIdentity& record, const MPinSettings& settings) {
  return record.exhausted() || record.failures() >= settings.max_failures;
}

std::int64_t WindowOf(const MPinSettings& settings) {
  return static_cast<std::int64_t>(settings.clock_window_seconds);
}

std::optional<v1::Outcome> RefusalAsStale(const stored::MPinIdentity& record,
                                          const Attempt& attempt, const MPinSettings& settings) {
  if (!attempt.mark) return std::nullopt;
  const auto [timestamp, fingerprint] = *attempt.mark;
  // forgotten_until refuses a forgotten proof even if the clock goes back to when it was fresh.
  if (std::abs(attempt.now - timestamp) > WindowOf(settings) ||
      timestamp <= record.forgotten_until()) {
    return v1::OUTCOME_EXPIRED;
  }
  const auto& seen = record.proof_fingerprints();
  if (std::find(seen.begin(), seen.end(), fingerprint) != seen.end()) return v1::OUTCOME_REPLAYED;
  return std::nullopt;
}

void RememberProof(stored::MPinIdentity& record, const ProofMark& mark) {
  auto& timestamps = *record.mutable_proof_timestamps();
  auto& fingerprints = *record.mutable_proof_fingerprints();
  timestamps.Add(mark.timestamp);
  fingerprints.Add(mark.fingerprint);
  for (int i = timestamps.size() - 1; i > 0 && timestamps[i - 1] > timestamps[i]; --i) {
    timestamps.SwapElements(i - 1, i);
    fingerprints.SwapElements(i - 1, i);
  }
}

void ForgetOldProofs(stored::MPinIdentity& record, std::int64_t oldest_fresh) {
  auto& timestamps = *record.mutable_proof_timestamps();
  auto& fingerprints = *record.mutable_proof_fingerprints();
  int count = std::max(timestamps.size() - kMaxRememberedProofs, 0);
  while (count < timestamps.size() && timestamps[count] < oldest_fresh) ++count;
  if (count == 0) return;
  record.set_forgotten_until(std::max(record.forgotten_until(), timestamps[count - 1]));
  timestamps.erase(timestamps.begin(), timestamps.begin() + count);
  fingerprints.erase(fingerprints.begin(), fingerprints.begin() + count);
}

void ClearFailures(stored::MPinIdentity& record) {
  record.clear_failures();
  record.clear_exhausted();
}

}  // namespace

v1::IdentityState StateOf(const stored::MPinIdentity& record, const MPinSettings& settings) {
  if (record.revoked()) return v1::IDENTITY_STATE_REVOKED;
  if (record.locked() || IsExhausted(record, settings)) return v1::IDENTITY_STATE_LOCKED;
  return v1::IDENTITY_STATE_ACTIVE;
}

void SetStateOf(stored::MPinIdentity& record, v1::IdentityState state) {
  record.set_known(true);
  record.set_locked(state == v1::IDENTITY_STATE_LOCKED);
  record.set_revoked(state == v1::IDENTITY_STATE_REVOKED);
  if (state == v1::IDENTITY_STATE_ACTIVE) ClearFailures(record);
}

std::optional<v1::Outcome> CountAttempt(stored::MPinIdentity& record, const Attempt& attempt,
                                        const MPinSettings& settings) {
  if (const auto refusal = RefusalByOperator(record)) return refusal;
  if (IsExhausted(record, settings)) return v1::OUTCOME_LOCKED;
  if (const auto refusal = RefusalAsStale(record, attempt, settings)) return refusal;
  record.set_failures(record.failures() + 1);
  record.set_exhausted(IsExhausted(record, settings));
  return std::nullopt;
}

v1::Outcome AcceptAttempt(stored::MPinIdentity& record, const Attempt& attempt,
                          const MPinSettings& settings) {
  if (const auto refusal = RefusalByOperator(record)) return *refusal;
  // Another daemon on the same store may have accepted this very proof meanwhile.
  if (const auto refusal = RefusalAsStale(record, attempt, settings)) return *refusal;
  record.set_known(true);
  ClearFailures(record);
  if (attempt.mark) RememberProof(record, *attempt.mark);
  ForgetOldProofs(record, attempt.now - WindowOf(settings));
  return v1::OUTCOME_ACCEPTED;
}

}  // namespace mortise::keystore
