// A replica's place in the log of changed names.
#pragma once

#include <cstdint>
#include <string>

#include "keystore/storage/postgres/tables.h"
#include "keystore/storage/sharing.h"

namespace mortise::keystore::postgres {

// A restored database uses revision numbers again, so a number alone marks no place.
class ChangeLogReader {
 public:
  // Fills in the keys that have changed since the last call that succeeded. `store` is the row in
  // the snapshot that `session` has open.
  absl::Status Read(Session& session, const StoreRow& store, Sharing::News& news);

 private:
  std::uint64_t era_ = 0;  // No session serves in era 0.
  std::int64_t revision_ = 0;
  std::string stamp_;
};

}  // namespace mortise::keystore::postgres
