#include "keystore/storage/postgres/change_log.h"

#include <utility>

namespace mortise::keystore::postgres {
namespace {

// The id of the transaction that wrote the revision's row, which differs if the row is restored or
// rewritten. If the log lacks the revision, this uses the store's row, which every change rewrites.
absl::StatusOr<std::string> StampOf(Session& session, std::int64_t revision) {
  ASSIGN_OR_RETURN(
      const Rows rows,
      session.Query("SELECT coalesce((SELECT xidsend(xmin) || key_name FROM mortise_changes "
                    "WHERE revision = $1), (SELECT xidsend(xmin) FROM mortise_store))",
                    {revision}));
  return rows.Bytes(0, 0);
}

}  // namespace

absl::Status ChangeLogReader::Read(Session& session, const StoreRow& store, Sharing::News& news) {
  const std::int64_t missed = store.revision - revision_;
  ASSIGN_OR_RETURN(std::string stamp, StampOf(session, revision_));
  const bool still_logged = revision_ > 0 && missed < kLoggedRevisions;
  news.other_history = era_ != 0 && (session.era() != era_ || (still_logged && stamp != stamp_));
  news.any_key = news.any_key || session.era() != era_ || stamp != stamp_;
  if (missed != 0) {
    ASSIGN_OR_RETURN(stamp, StampOf(session, store.revision));
  }
  if (missed != 0 && !news.any_key) {
    ASSIGN_OR_RETURN(
        const Rows changes,
        session.Query("SELECT key_name FROM mortise_changes WHERE revision > $1", {revision_}));
    for (int i = 0; i < changes.size(); ++i) news.key_names.push_back(changes.Bytes(i, 0));
    news.any_key = changes.size() != missed;
  }
  era_ = session.era();
  revision_ = store.revision;
  stamp_ = std::move(stamp);
  return absl::OkStatus();
}

}  // namespace mortise::keystore::postgres
