// Binding to what the PCRs of a TPM's SHA-256 bank hold.
#pragma once

#include <google/protobuf/repeated_field.h>

#include <cstdint>

#include "keystore/custody/tpm_link.h"

namespace mortise::keystore {

inline constexpr std::uint32_t kPcrCount = 24;

using Pcrs = google::protobuf::RepeatedField<std::uint32_t>;

// Refuses a PCR that would be the same whatever the box had booted, or could be made so.
absl::Status CheckPcrsBind(TpmLink& link, const Pcrs& pcrs);

// Adds the PCRs' present values to a policy session.
absl::Status AssertPcrs(TpmLink& link, ESYS_TR session, const Pcrs& pcrs);
// The policy that only those values satisfy.
absl::StatusOr<TPM2B_DIGEST> PolicyOfPresentPcrs(TpmLink& link, const StorageKey& key,
                                                 const Pcrs& pcrs);

}  // namespace mortise::keystore
