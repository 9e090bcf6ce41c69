// Keys that are made from another key, under its `derived` template.
#pragma once

#include <string_view>

#include "keystore/keyring/keyring.h"

namespace mortise::keystore {

// The key that `context` gives, for the length of one call. It is as usable as its parent.
absl::StatusOr<VersionHandle> DeriveVersion(const LoadedVersion& parent, std::string_view context);

}  // namespace mortise::keystore
