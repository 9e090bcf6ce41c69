// Opening a header with what the box itself has: its TPM, or else its key file.
#pragma once

#include "keystore/base/options.h"
#include "keystore/custody/header.h"

namespace mortise::keystore {

absl::StatusOr<StoreHeader::Unsealed> OpenUnattended(const StoreHeader& header,
                                                     const Options& options);
// Uses neither the TPM nor the key file if the header's root key is still the one in `keys`.
absl::StatusOr<RootKeys> ReopenUnattended(const StoreHeader& header, const RootKeys& keys,
                                          const Options& options);

}  // namespace mortise::keystore
