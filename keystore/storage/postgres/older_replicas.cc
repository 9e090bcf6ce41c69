#include "keystore/storage/postgres/older_replicas.h"

#include <utility>

#include "keystore/base/reasons.h"

namespace mortise::keystore::postgres {
namespace {

// After a restart of the database, every replica has a session again well within this.
constexpr std::int64_t kQuietMicroseconds = 3'000'000;

// A replica's sessions are called "mortised", unless its connection string renames them. Such a
// replica is recognised by having our role, and by being active: it polls five times a second.
constexpr char kCountUnmarkedSessions[] = R"(
  SELECT count(*) FROM pg_stat_activity AS session
  WHERE datname = current_database()
    AND (application_name = 'mortised'
         OR usename = session_user AND backend_type = 'client backend'
            AND state_change > clock_timestamp() - interval '2s')
    AND NOT EXISTS (SELECT FROM pg_locks WHERE pid = session.pid AND locktype = 'advisory'
                    AND classid::bigint = $1))";

}  // namespace

absl::Status OlderReplicas::CheckGone(Session& session) {
  ASSIGN_OR_RETURN(const Rows unmarked, session.Query(kCountUnmarkedSessions, {kSessionMark}));
  if (std::exchange(era_, session.era()) != session.era()) quiet_until_.reset();
  if (unmarked.Integer(0, 0) != 0) {
    quiet_until_.reset();
  } else if (!quiet_until_) {
    quiet_until_ = Deadline::After(kQuietMicroseconds);
  } else if (quiet_until_->Passed()) {
    return absl::OkStatus();
  }
  return Error(reason::kStoreNotMigrated, "it is migrated a few seconds after the last replica of ",
               "an older release, and any other program under this role, has left the database");
}

}  // namespace mortise::keystore::postgres
