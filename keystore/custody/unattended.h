// Opening a header with what the box itself has: its TPM, or else its key file.
#pragma once

#include "keystore/base/options.h"
#include "keystore/custody/header.h"

namespace mortise::keystore {

absl::StatusOr<StoreHeader::Unsealed> OpenUnattended(const StoreHeader& header,
                                                     const Options& options);
// Needs neither while the root key is still that of `keys`.
absl::StatusOr<RootKeys> ReopenUnattended(const StoreHeader& header, const RootKeys& keys,
                                          const Options& options);

}  // namespace mortise::keystore
