#include "keystore/storage/postgres/standby.h"

#include <utility>

#include "keystore/base/reasons.h"

namespace mortise::keystore::postgres {
namespace {

absl::StatusOr<std::int64_t> OldestWaiter(Session& session) {
  ASSIGN_OR_RETURN(const Rows rows,
                   session.Query("SELECT coalesce(min(backend_xid::text::bigint), 0) "
                                 "FROM pg_stat_activity WHERE wait_event = 'SyncRep' "
                                 "AND datname = current_database() AND usename = session_user"));
  return rows.Integer(0, 0);
}

}  // namespace

absl::StatusOr<bool> HasSynchronousStandby(Session& session) {
  ASSIGN_OR_RETURN(
      const Rows rows,
      session.Query("SELECT length(current_setting('synchronous_standby_names'))::bigint"));
  return rows.Integer(0, 0) != 0;
}

// Only a transaction that has written waits for the standby.
absl::Status CommitProbe(Session& session) {
  RETURN_IF_ERROR(session.RunScript(
      "INSERT INTO mortise_challenges VALUES (int8send(txid_current()), '', '', now());"
      "DELETE FROM mortise_challenges WHERE id = int8send(txid_current())"));
  return session.Commit();
}

StandbyWatch::~StandbyWatch() {
  stop_.set_value();
  thread_.join();
}

// A server that cannot be reached says nothing of its standby, and shows as staleness.
void StandbyWatch::Run() {
  while (stopped_.wait_for(std::chrono::seconds(1)) == std::future_status::timeout) {
    Look().IgnoreError();
  }
}

absl::Status StandbyWatch::Look() {
  ASSIGN_OR_RETURN(Transaction db, pool_.Begin("BEGIN"));
  ASSIGN_OR_RETURN(const bool expected, HasSynchronousStandby(*db));
  if (!expected) {
    lost_ = false;
    return absl::OkStatus();
  }
  const auto now = std::chrono::steady_clock::now();
  ASSIGN_OR_RETURN(const std::int64_t waiter, OldestWaiter(*db));
  const bool same_waiter = std::exchange(waiter_, waiter) == waiter;
  if (!same_waiter) waiter_seen_ = now;
  // A stuck probe holds one of the server's connections, so send none while another waits.
  if (waiter != 0 && (same_waiter || !lost_)) {
    if (now - waiter_seen_ >= kPatience) lost_ = true;
    return absl::OkStatus();
  }

  const absl::Status probed = CommitProbe(*db);
  if (probed.ok() || HasReason(probed, reason::kNotReplicated)) {
    lost_ = !probed.ok();
    return absl::OkStatus();
  }
  // Without an answer, either the standby or the server itself is away.
  db = nullptr;
  ASSIGN_OR_RETURN(db, pool_.Begin("BEGIN"));
  ASSIGN_OR_RETURN(waiter_, OldestWaiter(*db));
  waiter_seen_ = now;
  if (waiter_ != 0 && std::chrono::steady_clock::now() - now >= kPatience) lost_ = true;
  return absl::OkStatus();
}

}  // namespace mortise::keystore::postgres
