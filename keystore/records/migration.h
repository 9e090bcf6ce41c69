// From format 1 to format 2, which is the same rows and a roster of them.
#pragma once

#include "absl/functional/function_ref.h"
#include "keystore/records/sealer.h"
#include "keystore/storage/storage.h"

namespace mortise::keystore {

// For Storage::Migrate, in bounded memory. A row that does not open is listed as damaged, so that
// it cannot pass for one that never existed. `go_on` is asked now and then, and an error ends the
// work.
absl::Status WriteRoster(Storage& storage, const RootKeys& keys,
                         absl::FunctionRef<absl::Status()> go_on);

}  // namespace mortise::keystore
