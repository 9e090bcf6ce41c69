#include "keystore/storage/postgres/tables.h"

#include <set>
#include <utility>

#include "keystore/base/reasons.h"
#include "keystore/storage/table_snapshot.h"

namespace mortise::keystore::postgres {
namespace {

constexpr std::int64_t kTablesFormat = 2;

// Names are bytea, so that their order is that of their bytes under every collation.
constexpr char kTables[] = R"(
  CREATE TABLE mortise_store (
    format bigint NOT NULL, header bytea NOT NULL, keys bigint NOT NULL, revision bigint NOT NULL);
  CREATE TABLE mortise_keys (
    name bytea PRIMARY KEY, sealed bytea NOT NULL, since bigint, due bigint,
    lookup_id bytea NOT NULL);
  CREATE TABLE mortise_parts (
    key_name bytea, name bytea, sealed bytea NOT NULL, PRIMARY KEY (key_name, name));
  CREATE TABLE mortise_changes (revision bigint PRIMARY KEY, key_name bytea NOT NULL);
  CREATE TABLE mortise_challenges (
    id bytea PRIMARY KEY, caller bytea NOT NULL, sealed bytea NOT NULL, ends timestamptz NOT NULL);
  CREATE INDEX ON mortise_challenges (ends);
)";

absl::StatusOr<StoreRow> StoreRowOf(Session& session, const char* query) {
  ASSIGN_OR_RETURN(const Rows rows, session.Query(query));
  if (rows.size() != 1 || rows.Integer(0, 0) < 1) {
    return Error(reason::kDamagedStore,
                 "the table mortise_store is damaged: restore the store from a backup");
  }
  if (rows.Integer(0, 0) > kTablesFormat) {
    return Error(reason::kNewerFormat, "the store in PostgreSQL has format ", rows.Integer(0, 0),
                 ", and this program knows only ", kTablesFormat, ": upgrade Mortise");
  }
  return StoreRow{rows.Bytes(0, 1), rows.Integer(0, 2), rows.Integer(0, 3), rows.Integer(0, 0)};
}

absl::Status WriteKey(Session& session, const KeyRow& key, StoreRow& store) {
  Session::Value since;
  Session::Value due;
  if (key.schedule) {
    since = key.schedule->since;
    due = key.schedule->due;
  }
  const Session::Values row = {key.name, key.sealed, since, due, key.lookup_id};
  ASSIGN_OR_RETURN(const Rows replaced,
                   session.Query("UPDATE mortise_keys SET sealed = $2, since = $3, due = $4, "
                                 "lookup_id = $5 WHERE name = $1 RETURNING name",
                                 row));
  if (!replaced.empty()) return absl::OkStatus();
  ++store.keys;
  return session.Run("INSERT INTO mortise_keys VALUES ($1, $2, $3, $4, $5)", row);
}

absl::Status WriteRosterNodes(Session& session, const std::vector<RosterNode>& roster,
                              StoreRow& store) {
  for (const RosterNode& node : roster) {
    RETURN_IF_ERROR(node.content.empty()
                        ? session.Run("DELETE FROM mortise_roster WHERE id = $1", {node.id})
                        : session.Run("INSERT INTO mortise_roster VALUES ($1, 0, $2), ($1, 1, $2) "
                                      "ON CONFLICT (id, copy) DO UPDATE SET content = $2",
                                      {node.id, node.content}));
    if (node.id != kRosterRootId || store.format == kTablesFormat) continue;
    RETURN_IF_ERROR(session.Run("UPDATE mortise_store SET format = $1", {kTablesFormat}));
    store.format = kTablesFormat;
  }
  return absl::OkStatus();
}

// The keys whose cached versions the change makes out of date. An M-Pin login has none.
std::set<std::string_view> OutdatedKeys(const Change& change) {
  std::set<std::string_view> names(change.deleted_keys.begin(), change.deleted_keys.end());
  for (const KeyRow& key : change.keys) names.insert(key.name);
  for (const PartRow& part : change.parts) {
    if (part.name.rfind(kVersionPrefix, 0) == 0) names.insert(part.key_name);
  }
  return names;
}

const TableQueries& Queries() {
  static const auto* const queries = new TableQueries{
      "mortise_",
      "(SELECT name, ''::bytea FROM mortise_keys WHERE name > $1 ORDER BY 1 LIMIT $3) "
      "UNION ALL (SELECT key_name, name FROM mortise_parts "
      "WHERE (key_name, name) > ($1, $2) ORDER BY 1, 2 LIMIT $3) ORDER BY 1, 2 LIMIT $3",
      "SELECT key_name FROM mortise_parts WHERE name = $1 AND name LIKE 'mark/%' "
      "AND key_name >= $2 ORDER BY key_name LIMIT $3",
      "SELECT name FROM mortise_keys WHERE due <= $1 OR since > $2 ORDER BY due, name "
      "LIMIT $3 OFFSET $4"};
  return *queries;
}

class PostgresSnapshot final : public TableSnapshot<Session> {
 public:
  PostgresSnapshot(Transaction transaction, StoreRow store)
      : TableSnapshot(Queries()), db_(std::move(transaction)), store_(std::move(store)) {}

  absl::StatusOr<std::string> Header() override { return store_.header; }
  bool has_roster() const override { return store_.format > 1; }

  absl::StatusOr<Copies> RosterCopies(std::int64_t id) override {
    const absl::StatusOr<Rows> rows =
        db_->Query("SELECT content FROM mortise_roster WHERE id = $1 ORDER BY copy LIMIT 2", {id});
    Copies copies;
    if (HasReason(rows.status(), reason::kStoreNotFound)) {
      return Error(reason::kDamagedStore,
                   "the table mortise_roster is gone: restore the store from a backup");
    }
    RETURN_IF_ERROR(rows.status());
    for (int i = 0; i < rows->size(); ++i) copies.at(i) = rows->Bytes(i, 0);
    return copies;
  }

  // The server's pages and indexes are for its own tools to check.
  absl::StatusOr<std::vector<std::string>> StructuralFaults() override {
    return Collect(
        "SELECT 'the number of keys in mortise_store is wrong'::bytea FROM mortise_store "
        "WHERE keys != (SELECT count(*) FROM mortise_keys)",
        {});
  }

 private:
  Session& db() override { return *db_; }

  const Transaction db_;
  const StoreRow store_;
};

}  // namespace

absl::Status CreateTables(Session& session, std::string_view header) {
  RETURN_IF_ERROR(session.RunScript(kTables));
  return session.Run("INSERT INTO mortise_store VALUES (1, $1, 0, 0)", {header});
}

absl::Status CreateRosterTable(Session& session) {
  return session.RunScript(
      "DROP TABLE IF EXISTS mortise_roster; CREATE TABLE mortise_roster ("
      "id bigint, copy smallint, content bytea NOT NULL, PRIMARY KEY (id, copy))");
}

// The timeout keeps readers from queueing behind this lock while it waits for a backup to end.
absl::Status DropIndexesOfFormat1(Session& session) {
  return session.RunScript(
      "SET LOCAL lock_timeout = '200ms'; DROP INDEX IF EXISTS mortise_keys_lookup_id_name_idx, "
      "mortise_keys_since_idx, mortise_keys_due_idx, mortise_parts_name_key_name_idx");
}

absl::StatusOr<StoreRow> ReadStoreRow(Session& session) {
  return StoreRowOf(session, "SELECT format, header, keys, revision FROM mortise_store");
}

absl::StatusOr<StoreRow> LockStoreRow(Session& session) {
  return StoreRowOf(session, "SELECT format, header, keys, revision FROM mortise_store FOR UPDATE");
}

absl::Status WriteChange(Session& session, const Change& change,
                         const std::vector<RosterNode>& roster, StoreRow& store) {
  RETURN_IF_ERROR(WriteRosterNodes(session, roster, store));
  for (const std::string& name : change.deleted_keys) {
    ASSIGN_OR_RETURN(
        const Rows deleted,
        session.Query("DELETE FROM mortise_keys WHERE name = $1 RETURNING name", {name}));
    store.keys -= deleted.size();
    RETURN_IF_ERROR(session.Run("DELETE FROM mortise_parts WHERE key_name = $1", {name}));
  }
  for (const RowName& row : change.deleted_parts) {
    RETURN_IF_ERROR(session.Run("DELETE FROM mortise_parts WHERE key_name = $1 AND name = $2",
                                {row.key_name, row.part}));
  }
  for (const KeyRow& key : change.keys) RETURN_IF_ERROR(WriteKey(session, key, store));
  for (const PartRow& part : change.parts) {
    RETURN_IF_ERROR(
        session.Run("INSERT INTO mortise_parts VALUES ($1, $2, $3) "
                    "ON CONFLICT (key_name, name) DO UPDATE SET sealed = $3",
                    {part.key_name, part.name, part.sealed}));
  }

  const std::set<std::string_view> outdated = OutdatedKeys(change);
  if (outdated.empty() && !change.header) return absl::OkStatus();
  const std::int64_t before = store.revision;
  for (const std::string_view name : outdated) {
    RETURN_IF_ERROR(
        session.Run("INSERT INTO mortise_changes VALUES ($1, $2)", {++store.revision, name}));
  }
  RETURN_IF_ERROR(session.Run("DELETE FROM mortise_changes WHERE revision > $1 AND revision <= $2",
                              {before - kLoggedRevisions, store.revision - kLoggedRevisions}));
  if (change.header) store.header = *change.header;
  return session.Run("UPDATE mortise_store SET header = $1, keys = $2, revision = $3",
                     {store.header, store.keys, store.revision});
}

std::unique_ptr<RawSnapshot> NewSnapshot(Transaction transaction, StoreRow store) {
  return std::make_unique<PostgresSnapshot>(std::move(transaction), std::move(store));
}

}  // namespace mortise::keystore::postgres
