// Whether replicas of an older release still use the database. A migration would stop them all.
#pragma once

#include <cstdint>
#include <optional>

#include "keystore/base/deadline.h"
#include "keystore/storage/postgres/session.h"

namespace mortise::keystore::postgres {

// For one thread at a time.
class OlderReplicas {
 public:
  // Fails with reason::kStoreNotMigrated until none has been seen for a few seconds. Ask often.
  absl::Status CheckGone(Session& session);

 private:
  std::uint64_t era_ = 0;
  std::optional<Deadline> quiet_until_;
};

}  // namespace mortise::keystore::postgres
