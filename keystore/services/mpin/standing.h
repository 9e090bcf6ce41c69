// The rules of lock-out and replay, as steps on one identity's record. They read no clock or disk.
#pragma once

#include <cstdint>
#include <optional>

#include "keystore/base/options.h"
#include "keystore/services/mpin/state.pb.h"
#include "mortise/v1/mpin.pb.h"

namespace mortise::keystore {

// For each identity. It is also the most one-pass logins that can share a timestamp.
inline constexpr int kMaxRememberedProofs = 512;

// Identifies a one-pass proof. A collision can only refuse a login, so 64 bits are enough.
struct ProofMark {
  std::uint32_t timestamp;
  std::uint64_t fingerprint;
};

struct Attempt {
  std::int64_t now;               // In seconds since 1970, right or wrong.
  std::optional<ProofMark> mark;  // Nothing in three passes, where a challenge is answered once.
};

v1::IdentityState StateOf(const stored::MPinIdentity& record, const MPinSettings& settings);
// `state` is not unspecified.
void SetStateOf(stored::MPinIdentity& record, v1::IdentityState state);

// Call before checking the proof. It either gives a refusal and changes nothing, or counts the
// attempt as a failure.
std::optional<v1::Outcome> CountAttempt(stored::MPinIdentity& record, const Attempt& attempt,
                                        const MPinSettings& settings);

// After the proof was found right. The record may have changed since CountAttempt.
v1::Outcome AcceptAttempt(stored::MPinIdentity& record, const Attempt& attempt,
                          const MPinSettings& settings);

}  // namespace mortise::keystore
