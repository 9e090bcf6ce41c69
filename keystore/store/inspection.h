// Checking a whole store, for --check.
#pragma once

#include <cstdint>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "keystore/store/key_store.h"

namespace mortise::keystore {

struct Inspection {
  std::uint64_t keys = 0;
  std::uint64_t records = 0;
  std::uint64_t faults = 0;
};

// Checks the tables, the protectors and every record of an unsealed store, and loads each version's
// material. It tells `report` of each fault, and writes nothing.
absl::StatusOr<Inspection> Inspect(KeyStore& store,
                                   absl::FunctionRef<void(std::string_view fault)> report);

}  // namespace mortise::keystore
