#include "keystore/storage/sqlite_tables.h"

#include "keystore/base/reasons.h"

namespace mortise::keystore::sqlite {
namespace {

using Row = Connection::Row;

constexpr std::int64_t kApplicationId = 0x4d6f7274;  // "Mort"
constexpr std::int64_t kNewestFormat = 2;

// The header has a table, and so a page, to itself: a change to a key never rewrites it. The number
// of keys is kept, because counting them would read a whole index at each start.
// Stores are compared with the first three definitions, so not even their spaces may change.
constexpr char kSchema[] = R"(
  PRAGMA user_version = 1;
  CREATE TABLE header (content BLOB NOT NULL);
  CREATE TABLE keys (
    name TEXT NOT NULL PRIMARY KEY, sealed BLOB NOT NULL, since INTEGER, due INTEGER,
    lookup_id TEXT NOT NULL);
  CREATE TABLE parts (
    key_name TEXT NOT NULL, name TEXT NOT NULL, sealed BLOB NOT NULL, PRIMARY KEY (key_name, name));
  CREATE TABLE totals (keys INTEGER NOT NULL);
  INSERT INTO totals VALUES (0);
  CREATE TRIGGER key_added AFTER INSERT ON keys BEGIN UPDATE totals SET keys = keys + 1; END;
  CREATE TRIGGER key_deleted AFTER DELETE ON keys BEGIN UPDATE totals SET keys = keys - 1; END;
)";

// Two tables share no page, so no one fault reaches both copies of a node.
constexpr char kRosterSchema[] = R"(
  BEGIN IMMEDIATE;
  DROP TABLE IF EXISTS roster;
  DROP TABLE IF EXISTS roster_copy;
  CREATE TABLE roster (id INTEGER PRIMARY KEY, content BLOB NOT NULL);
  CREATE TABLE roster_copy (id INTEGER PRIMARY KEY, content BLOB NOT NULL);
  COMMIT;
)";

struct RosterStatements {
  RosterTables alone;
  const char* read;
  const char* write;
  const char* erase;
};
constexpr RosterStatements kRosterStatements[] = {
    {RosterTables::kFirst, "SELECT content FROM roster WHERE id = ?",
     "REPLACE INTO roster VALUES (?, ?)", "DELETE FROM roster WHERE id = ?"},
    {RosterTables::kSecond, "SELECT content FROM roster_copy WHERE id = ?",
     "REPLACE INTO roster_copy VALUES (?, ?)", "DELETE FROM roster_copy WHERE id = ?"}};

const TableQueries& Queries() {
  static const auto* const queries = new TableQueries{
      "",
      "SELECT name, '' FROM keys WHERE name > $1 UNION ALL "
      "SELECT key_name, name FROM parts WHERE (key_name, name) > ($1, $2) ORDER BY 1, 2 LIMIT $3",
      "SELECT key_name FROM parts WHERE name = $1 AND name GLOB 'mark/*' AND key_name >= $2 "
      "ORDER BY key_name LIMIT $3",
      "SELECT name FROM keys WHERE due <= $1 UNION ALL SELECT name FROM keys WHERE since > $2 "
      "LIMIT $3 OFFSET $4"};
  return *queries;
}

absl::Status WriteRows(Connection& db, const Change& change) {
  for (const std::string_view name : change.deleted_keys) {
    RETURN_IF_ERROR(db.Run("DELETE FROM keys WHERE name = ?", {name}));
    RETURN_IF_ERROR(db.Run("DELETE FROM parts WHERE key_name = ?", {name}));
  }
  for (const RowName& row : change.deleted_parts) {
    RETURN_IF_ERROR(db.Run("DELETE FROM parts WHERE key_name = ? AND name = ?",
                           {std::string_view(row.key_name), std::string_view(row.part)}));
  }
  for (const KeyRow& key : change.keys) {
    Connection::Value since;
    Connection::Value due;
    if (key.schedule) {
      since = key.schedule->since;
      due = key.schedule->due;
    }
    RETURN_IF_ERROR(
        db.Run("INSERT INTO keys VALUES (?1, ?2, ?3, ?4, ?5) "
               "ON CONFLICT DO UPDATE SET sealed = ?2, since = ?3, due = ?4, lookup_id = ?5",
               {std::string_view(key.name), core::AsBytes(key.sealed), since, due,
                std::string_view(key.lookup_id)}));
  }
  for (const PartRow& part : change.parts) {
    RETURN_IF_ERROR(
        db.Run("INSERT INTO parts VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET sealed = ?3",
               {std::string_view(part.key_name), std::string_view(part.name),
                core::AsBytes(part.sealed)}));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CreateTables(Connection& db, std::string_view header) {
  RETURN_IF_ERROR(db.RunScript(
      Concat("PRAGMA page_size = ", kDatabasePageBytes,
             "; PRAGMA auto_vacuum = NONE; BEGIN; PRAGMA application_id = ", kApplicationId, ";",
             kSchema)));
  RETURN_IF_ERROR(db.Run("INSERT INTO header VALUES (?)", {core::AsBytes(header)}));
  return db.Run("COMMIT");
}

absl::Status CheckFormat(Connection& db, const Path& file) {
  ASSIGN_OR_RETURN(const std::int64_t application, db.Integer("PRAGMA application_id"));
  ASSIGN_OR_RETURN(const std::int64_t version, db.Integer("PRAGMA user_version"));
  if (application != kApplicationId || version < 1) {
    return Error(reason::kDamagedStore, QuotePath(file),
                 " is empty, damaged or not a Mortise store: restore it from a backup");
  }
  if (version <= kNewestFormat) return absl::OkStatus();
  return Error(reason::kNewerFormat, "the store ", QuotePath(file), " has format ", version,
               ", and this program knows only ", kNewestFormat, ": upgrade Mortise");
}

// The format is one byte on disk. Look for a roster too, so that damage cannot switch it off.
absl::StatusOr<bool> HasRoster(Connection& db) {
  ASSIGN_OR_RETURN(const std::int64_t version, db.Integer("PRAGMA user_version"));
  return version != 1 ||
         db.Integer("SELECT count(*) FROM roster WHERE id = ?", {kRosterRootId}).value_or(0) != 0;
}

// Checks the schema and the list of free pages. Adding to a damaged schema could ruin it, and a
// damaged list could hand out a page that holds keys. Until then, those keys can still be saved.
absl::Status CreateRosterTables(Connection& db) {
  std::string verdict;
  RETURN_IF_ERROR(
      db.Run("PRAGMA quick_check(sqlite_schema)", {}, [&](Row row) { verdict += row.Bytes(0); }));
  return verdict == "ok" ? db.RunScript(kRosterSchema) : DamagedLayout();
}

absl::StatusOr<bool> TablesAreAsCreated(Connection& db) {
  ASSIGN_OR_RETURN(const std::int64_t intact,
                   db.Integer("SELECT count(*) FROM sqlite_schema WHERE instr(?, sql || ';') AND "
                              "name IN ('header', 'keys', 'parts')",
                              {std::string_view(kSchema)}));
  return intact == 3;
}

absl::Status DamagedLayout() {
  return Error(reason::kDamagedStore, "the layout of the store's file is damaged, and a change ",
               "could overwrite keys: back the store up, and restore that backup");
}

absl::Status DropIndexesOfFormat1(Connection& db) {
  return db.RunScript(
      "BEGIN IMMEDIATE; DROP INDEX IF EXISTS keys_by_id; DROP INDEX IF EXISTS keys_by_since; "
      "DROP INDEX IF EXISTS keys_by_due; DROP INDEX IF EXISTS marks; COMMIT");
}

absl::Status WriteChange(Connection& db, const Change& change,
                         const std::vector<RosterNode>& roster, RosterTables tables) {
  RETURN_IF_ERROR(WriteRows(db, change));
  if (change.header) {
    RETURN_IF_ERROR(db.Run("UPDATE header SET content = ?", {core::AsBytes(*change.header)}));
  }
  for (const RosterStatements& table : kRosterStatements) {
    if (tables != RosterTables::kBoth && tables != table.alone) continue;
    for (const RosterNode& node : roster) {
      RETURN_IF_ERROR(node.content.empty()
                          ? db.Run(table.erase, {node.id})
                          : db.Run(table.write, {node.id, core::AsBytes(node.content)}));
    }
  }
  if (roster.empty() || roster.back().id != kRosterRootId) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::int64_t version, db.Integer("PRAGMA user_version"));
  if (version == kNewestFormat) return absl::OkStatus();
  return db.RunScript(Concat("PRAGMA user_version = ", kNewestFormat));
}

// A row that is written and deleted leaves its pages free. secure_delete has SQLite write them, so
// the disk really holds them.
absl::Status KeepFreePages(Connection& db, RosterTables tables) {
  constexpr std::int64_t kFewestFreePages = 16;
  constexpr std::int64_t kFillerId = -1;
  ASSIGN_OR_RETURN(const std::int64_t free_pages, db.Integer("PRAGMA freelist_count"));
  if (free_pages >= kFewestFreePages) return absl::OkStatus();
  const std::string filler(24 * kDatabasePageBytes, '\0');
  const RosterStatements& table = kRosterStatements[tables == RosterTables::kSecond ? 1 : 0];
  RETURN_IF_ERROR(db.Run(table.write, {kFillerId, core::AsBytes(filler)}));
  return db.Run(table.erase, {kFillerId});
}

TableReader::TableReader() : TableSnapshot(Queries()) {}

absl::StatusOr<std::string> TableReader::Header() {
  std::string header;
  RETURN_IF_ERROR(
      db().Run("SELECT content FROM header", {}, [&](auto row) { header = row.Bytes(0); }));
  return header;
}

absl::StatusOr<RawSnapshot::Copies> TableReader::RosterCopies(std::int64_t id) {
  Copies copies;
  for (std::size_t i = 0; i < copies.size(); ++i) {
    const absl::Status status =
        db().Run(kRosterStatements[i].read, {id}, [&](auto row) { copies[i] = row.Bytes(0); });
    if (!absl::IsDataLoss(status)) RETURN_IF_ERROR(status);
  }
  return copies;
}

absl::StatusOr<std::vector<std::string>> TableReader::StructuralFaults() {
  // SQLite 3.46 would take a limit in the function's argument for a table's name.
  return Collect("SELECT * FROM pragma_integrity_check WHERE integrity_check != 'ok' LIMIT 20", {});
}

absl::StatusOr<std::vector<KeyRow>> TableReader::Strays(const RowName& name, Opens opens) {
  return survey().Strays(db(), *this, name, opens);
}

absl::StatusOr<std::vector<RowName>> TableReader::SurveyedRowNames(const RowName& after,
                                                                   std::size_t limit, Opens opens) {
  ASSIGN_OR_RETURN(const std::set<RowName>* census, survey().Census(db(), *this, opens));
  if (census == nullptr) return RowNames(after, limit);
  std::vector<RowName> names;
  for (auto name = census->upper_bound(after); name != census->end() && names.size() < limit;) {
    names.push_back(*name++);
  }
  return names;
}

}  // namespace mortise::keystore::sqlite
