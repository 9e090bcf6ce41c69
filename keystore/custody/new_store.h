// Making a store, for --init and --restore.
#pragma once

#include "absl/functional/function_ref.h"
#include "keystore/base/options.h"
#include "keystore/records/records.h"

namespace mortise::keystore {

absl::Status CheckKeyFileIsOutside(const std::string& data_dir, const std::string& key_file);

// Builds it out of sight, with what `fill` commits. Neither the store nor a new key file appears
// unless all goes well, and nothing is overwritten. Gives the store's id.
absl::StatusOr<Uid> MakeStore(const InitOptions& options,
                              absl::FunctionRef<absl::Status(Records&)> fill);

}  // namespace mortise::keystore
