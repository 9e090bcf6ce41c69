// The long part of rotating the root key.
#pragma once

#include <cstdint>

#include "keystore/base/caller.h"
#include "keystore/records/records.h"

namespace mortise::keystore {

// Seals every record that is under the previous root key anew under the current one, a few hundred
// to a transaction, so that other changes and reads go on in between. It may be cut short and run
// again. Gives the number of records that did not open, which it leaves as they are.
absl::StatusOr<std::uint64_t> ResealRecords(const Caller& caller, Records& records);

}  // namespace mortise::keystore
