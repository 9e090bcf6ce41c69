// Checks on what a caller sends, before any key is looked up.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "keystore/caller.h"
#include "mortise/v1/keys.pb.h"

namespace mortise::keystore {

class Algorithm;

using Labels = google::protobuf::Map<std::string, std::string>;

bool IsKeyName(std::string_view name);

// Checks that the name is well formed, and that the caller has the right on it.
absl::Status Authorize(const Caller& caller, Right right, std::string_view key_name);
// For a right that IsOnWholeStore.
absl::Status AuthorizeOnStore(const Caller& caller, Right right);

absl::Status CheckSize(std::string_view what, std::size_t size, std::size_t limit);
absl::Status CheckPeriod(std::string_view what, const google::protobuf::Duration& period);
bool IsUtf8(std::string_view text);
absl::Status CheckLabels(const Labels& labels);

// Checks a policy and its templates, and spells their algorithms as the table does.
absl::Status NormalizePolicy(v1::KeyPolicy& policy);
// All the Operation bits of the keys that its templates describe.
absl::StatusOr<std::uint32_t> OperationsOfDerived(const v1::KeyPolicy& policy);
// That its restrictions, and those of its templates, suit their algorithms.
absl::Status CheckRestrictionsSuit(const Algorithm& algorithm, const v1::KeyPolicy& policy);
// That the policy suits the algorithm, and that the caller may make a key of its kind.
absl::Status CheckNewKey(const Caller& caller, std::string_view name, const Algorithm& algorithm,
                         const v1::KeyPolicy& policy);

}  // namespace mortise::keystore
