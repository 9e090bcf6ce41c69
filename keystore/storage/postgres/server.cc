#include "keystore/storage/postgres/server.h"

#include "keystore/base/reasons.h"

namespace mortise::keystore::postgres {
namespace {

// Whether the server is fenced, and what tells it from any other. Every transaction asks, since a
// proxy can keep a session while it changes the server behind it.
// - A recovery from a base backup and a promoted standby each have their own start time.
// - Restoring a dump gives the tables new files.
// - A fence by ALTER DATABASE or ALTER ROLE binds only new sessions, so a change there ends the
// era.
constexpr char kIdentifyServer[] = R"(
  SELECT pg_is_in_recovery() OR current_setting('default_transaction_read_only')::boolean,
    ROW(extract(epoch FROM pg_postmaster_start_time()),
        pg_relation_filenode(to_regclass('mortise_keys')),
        pg_relation_filenode(to_regclass('mortise_parts')),
        ARRAY(SELECT ROW(setdatabase, setrole, setting)::text
              FROM pg_db_role_setting, unnest(setconfig) AS setting
              WHERE setting LIKE 'default_transaction_read_only=%' ORDER BY 1)))";

}  // namespace

absl::Status Server::Begin(Session& session, const char* begin) {
  if (session.era() != era_) return ServerChangedError();
  ASSIGN_OR_RETURN(const Rows found,
                   session.QueryScript(Concat(begin, ";", kIdentifyServer).c_str()));
  const bool fenced = found.Bytes(0, 0) == "t";
  std::string identity = found.Bytes(0, 1);

  const std::lock_guard lock(mutex_);
  if (session.era() != era_) return ServerChangedError();
  if (!fenced && identity == identity_) return absl::OkStatus();
  identity_ = std::move(identity);
  ++era_;
  if (!fenced) return ServerChangedError();
  return Error(reason::kStoreUnavailable, "PostgreSQL is read-only, as after a failover: name the ",
               "writable server in postgres.database");
}

absl::Status ServerChangedError() {
  return Error(reason::kStoreUnavailable,
               "PostgreSQL has just failed over, restarted or been restored: try again");
}

}  // namespace mortise::keystore::postgres
