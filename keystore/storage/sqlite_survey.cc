#include "keystore/storage/sqlite_survey.h"

#include <utility>

#include "keystore/base/status.h"
#include "keystore/storage/table_snapshot.h"

namespace mortise::keystore {
namespace {

constexpr std::int64_t kSurveyLifeMicroseconds = std::int64_t{3600} * 1'000'000;

// Each gives the columns that KeyRowOf reads, then the row's name and its rowid.
struct TableScans {
  const char* table;
  const char* index;
};
constexpr TableScans kScans[] = {
    {"SELECT sealed, since, due, lookup_id, name, '', rowid FROM keys NOT INDEXED",
     "SELECT '', NULL, NULL, '', name, '', rowid FROM keys INDEXED BY sqlite_autoindex_keys_1 "
     "ORDER BY name"},
    {"SELECT sealed, NULL, NULL, '', key_name, name, rowid FROM parts NOT INDEXED",
     "SELECT '', NULL, NULL, '', key_name, name, rowid FROM parts "
     "INDEXED BY sqlite_autoindex_parts_1 ORDER BY key_name, name"}};
constexpr int kRowidColumn = 6;

RowName NameInScan(Connection::Row row) { return {row.Bytes(4), row.Bytes(5)}; }

// Whether it got to the end.
absl::StatusOr<bool> ScanAsFarAsPossible(Connection& db, const char* sql,
                                         absl::FunctionRef<void(Connection::Row)> on_row) {
  absl::Status status = db.Run(sql, {}, on_row);
  if (status.ok() || absl::IsDataLoss(status)) return status.ok();
  return status;
}

// Where a table and its index disagree on a name, the one under which the row opens is right.
absl::Status AddNamesOfTable(Connection& db, const TableScans& scans, RawSnapshot::Opens opens,
                             std::set<RowName>& names) {
  std::multimap<std::int64_t, RowName> indexed;
  const auto note = [&](Connection::Row row) {
    indexed.emplace(row.Integer(kRowidColumn), NameInScan(row));
  };
  const auto compare = [&](Connection::Row row) {
    const RowName name = NameInScan(row);
    const std::string sealed = row.Bytes(0);
    const std::int64_t rowid = row.Integer(kRowidColumn);
    const auto twin = indexed.count(rowid) == 1 ? indexed.find(rowid) : indexed.end();
    if (twin != indexed.end() && opens(twin->second, sealed)) {
      // Taken now, since damage may have given a later row the same rowid.
      names.insert(twin->second);
      return;
    }
    names.insert(name);
    if (twin != indexed.end() && opens(name, sealed)) indexed.erase(twin);
  };
  ASSIGN_OR_RETURN(const bool whole_index, ScanAsFarAsPossible(db, scans.index, note));
  ASSIGN_OR_RETURN(const bool whole_table, ScanAsFarAsPossible(db, scans.table, compare));
  for (auto& [rowid, name] : indexed) names.insert(std::move(name));
  if (whole_index || whole_table) return absl::OkStatus();
  return Error(reason::kDamagedRecord, "a table of the store and its index are both damaged, so ",
               "nothing tells which records it had: restore the store from a backup");
}

}  // namespace

absl::StatusOr<std::vector<KeyRow>> SqliteSurvey::Strays(Connection& db, Snapshot& snapshot,
                                                         const RowName& name,
                                                         RawSnapshot::Opens opens) {
  RETURN_IF_ERROR(Refresh(db, snapshot, opens));
  std::vector<KeyRow> rows;
  for (auto [next, end] = strays_.equal_range(name); next != end; ++next) {
    rows.push_back(next->second);
  }
  return rows;
}

absl::StatusOr<const std::set<RowName>*> SqliteSurvey::Census(Connection& db, Snapshot& snapshot,
                                                              RawSnapshot::Opens opens) {
  RETURN_IF_ERROR(Refresh(db, snapshot, opens));
  if (!damaged_) return nullptr;
  if (!census_) {
    std::set<RowName> names;
    for (const TableScans& scans : kScans)
      RETURN_IF_ERROR(AddNamesOfTable(db, scans, opens, names));
    census_ = std::move(names);
  }
  return &*census_;
}

bool SqliteSurvey::TakeNeedToReindex() {
  return !strays_.empty() && names_are_intact_ && !std::exchange(reindexed_, true);
}

void SqliteSurvey::NoteChangeOfRows() {
  census_.reset();
  if (strays_.empty()) return;
  strays_.clear();
  good_until_ = Deadline::After(0);
}

absl::Status SqliteSurvey::Refresh(Connection& db, Snapshot& snapshot, RawSnapshot::Opens opens) {
  if (!good_until_.Passed()) return absl::OkStatus();
  strays_.clear();
  census_.reset();
  damaged_ = false;
  names_are_intact_ = true;
  absl::Status searches;
  std::int64_t rows_not_indexed = 0;
  const auto search_for = [&](Connection::Row row) {
    ++rows_not_indexed;
    const RowName name = NameInScan(row);
    KeyRow scanned = KeyRowOf(row, name.key_name);
    const absl::StatusOr<std::optional<KeyRow>> found = snapshot.Row(name);
    if (!absl::IsDataLoss(found.status())) searches.Update(found.status());
    if (found.ok() && found->has_value() && (*found)->sealed == scanned.sealed) return;
    damaged_ = true;
    if (opens(name, scanned.sealed)) {
      strays_.emplace(name, std::move(scanned));
    } else {
      names_are_intact_ = false;
    }
  };
  const auto count = [&](Connection::Row /*row*/) { --rows_not_indexed; };
  for (const TableScans& scans : kScans) {
    ASSIGN_OR_RETURN(const bool whole_table, ScanAsFarAsPossible(db, scans.table, search_for));
    ASSIGN_OR_RETURN(const bool whole_index, ScanAsFarAsPossible(db, scans.index, count));
    damaged_ |= !whole_table || !whole_index || rows_not_indexed != 0;
    names_are_intact_ &= whole_table;
  }
  RETURN_IF_ERROR(searches);
  good_until_ = Deadline::After(kSurveyLifeMicroseconds);
  return absl::OkStatus();
}

}  // namespace mortise::keystore
