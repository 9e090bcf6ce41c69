// The store's tables, and the statements that read and write records. docs/replicas.md lists them.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "keystore/storage/postgres/pool.h"
#include "keystore/storage/storage.h"

namespace mortise::keystore::postgres {

// The one row of mortise_store.
struct StoreRow {
  std::string header;
  std::int64_t keys = 0;
  std::int64_t revision = 0;  // Each change to a key or a version adds one, and logs its name.
  std::int64_t format = 1;
};

// How many of those the log keeps.
inline constexpr std::int64_t kLoggedRevisions = 4096;

// Without a roster. A new store is filled first, and then gets one as a store of format 1 does.
absl::Status CreateTables(Session& session, std::string_view header);
// Replaces the one that restoring a dump of format 1 would leave behind.
absl::Status CreateRosterTable(Session& session);
absl::Status DropIndexesOfFormat1(Session& session);

// Both refuse a newer format. Every writer locks the row first.
absl::StatusOr<StoreRow> ReadStoreRow(Session& session);
absl::StatusOr<StoreRow> LockStoreRow(Session& session);
// Brings `store`, which must be locked, up to date too.
absl::Status WriteChange(Session& session, const Change& change,
                         const std::vector<RosterNode>& roster, StoreRow& store);

std::unique_ptr<RawSnapshot> NewSnapshot(Transaction transaction, StoreRow store);

}  // namespace mortise::keystore::postgres
