// SQLite trusts its file: the links between pages, each page's account of its own room and rowids,
// and the text of the schema. If those are damaged, a change to one row can cost others.
#pragma once

#include "keystore/storage/connection.h"

namespace mortise::keystore::sqlite {

// What can be written without spreading the damage that the file has, from least to most.
enum class SafeWrites { kNone, kNewTables, kAll };

// It reads the whole store.
absl::StatusOr<SafeWrites> InspectLayout(Connection& db);

}  // namespace mortise::keystore::sqlite
