// Finds the rows of a SQLite store that damage to a B-tree hides from a search.
//
// A search trusts the order of the entries that it passes, so one wrong byte can hide half a page
// of intact rows. A scan trusts no order. And a table and its index each hold every name, so what
// one has lost the other still has.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "keystore/base/deadline.h"
#include "keystore/storage/connection.h"
#include "keystore/storage/storage.h"

namespace mortise::keystore {

// For one thread at a time. It holds nothing in memory unless the store is damaged.
class SqliteSurvey {
 public:
  // As in RawSnapshot. `snapshot` reads `db` through its indexes.
  absl::StatusOr<std::vector<KeyRow>> Strays(Connection& db, Snapshot& snapshot,
                                             const RowName& name, RawSnapshot::Opens opens);
  // Null if the indexes can be relied on to list the rows.
  absl::StatusOr<const std::set<RowName>*> Census(Connection& db, Snapshot& snapshot,
                                                  RawSnapshot::Opens opens);

  // True once, if indexes that are rebuilt from the tables would reach more rows and lose none.
  bool TakeNeedToReindex();
  void NoteChangeOfRows();

 private:
  absl::Status Refresh(Connection& db, Snapshot& snapshot, RawSnapshot::Opens opens);

  // A record that is simply lost must not cost a scan each time that someone asks for it.
  Deadline good_until_ = Deadline::After(0);
  bool damaged_ = false;
  bool names_are_intact_ = true;  // In the tables.
  bool reindexed_ = false;
  std::multimap<RowName, KeyRow> strays_;
  std::optional<std::set<RowName>> census_;
};

}  // namespace mortise::keystore
