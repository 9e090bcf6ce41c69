// Making a store, for --init and --restore.
#pragma once

#include "absl/functional/function_ref.h"
#include "keystore/base/options.h"
#include "keystore/records/records.h"

namespace mortise::keystore {

absl::Status CheckKeyFileIsOutside(const std::string& data_dir, const std::string& key_file);

// Builds a store from what `fill` commits, and gives its id. Neither the store nor a new key file
// appears unless all goes well, and nothing is overwritten.
absl::StatusOr<Uid> MakeStore(const InitOptions& options,
                              absl::FunctionRef<absl::Status(Records&)> fill);

}  // namespace mortise::keystore
