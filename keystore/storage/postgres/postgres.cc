#include "keystore/storage/postgres/postgres.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>
#include <utility>

#include "keystore/base/reasons.h"
#include "keystore/storage/postgres/change_log.h"
#include "keystore/storage/postgres/older_replicas.h"
#include "keystore/storage/postgres/standby.h"
#include "keystore/storage/postgres/tables.h"
#include "keystore/storage/sharing.h"

namespace mortise::keystore {
namespace postgres {
namespace {

constexpr std::chrono::seconds kPollPatience{2};
constexpr std::chrono::seconds kReadPatience{5};
// Longer than a stalled replica can keep its turn, which kBeginWriting bounds.
constexpr std::chrono::seconds kWritePatience{15};

constexpr char kBeginReading[] = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
constexpr char kBeginWriting[] = "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '10s'";

// Within a transaction that makes or migrates a store, where a commit is only a step.
class UnfinishedStorage final : public Storage {
 public:
  UnfinishedStorage(Session& session, StoreRow store)
      : session_(session), store_(std::move(store)) {}

  absl::StatusOr<std::unique_ptr<RawSnapshot>> Read() override {
    return NewSnapshot(Transaction(&session_, [](Session* /*borrowed*/) {}), store_);
  }
  absl::Status Commit(const Change& change, const std::vector<RosterNode>& roster) override {
    return WriteChange(session_, change, roster, store_);
  }
  absl::Status Migrate(absl::FunctionRef<absl::Status(Storage&)> write_roster) override {
    RETURN_IF_ERROR(CreateRosterTable(session_));
    return write_roster(*this);
  }
  std::uint64_t key_count() const override { return store_.keys; }
  bool writable() const override { return true; }

 private:
  Session& session_;
  StoreRow store_;
};

class SharedStorage final : public Storage, private Sharing {
 public:
  SharedStorage(const std::string& conninfo, DataFolder folder)
      : folder_(std::move(folder)),
        server_(conninfo),
        readers_(server_, kReadPatience),
        writer_(server_, kWritePatience),
        poller_(server_, kPollPatience),
        standby_(server_) {}

  absl::StatusOr<std::unique_ptr<RawSnapshot>> Read() override {
    ASSIGN_OR_RETURN(Transaction transaction, readers_.Begin(kBeginReading));
    ASSIGN_OR_RETURN(StoreRow store, ReadStoreRow(*transaction));
    NoteCount(store);
    return NewSnapshot(std::move(transaction), std::move(store));
  }

  absl::Status Commit(const Change& change, const std::vector<RosterNode>& roster) override {
    ASSIGN_OR_RETURN(const std::unique_ptr<Turn> turn, TakeTurn());
    const Transaction transaction = std::move(writing_);
    absl::Status status = WriteChange(*transaction, change, roster, locked_);
    // The change is based on reads by other sessions, which must have reached the same server.
    if (status.ok() && transaction->era() != server_.era()) status = ServerChangedError();
    if (status.ok()) status = transaction->Commit();
    if (status.ok()) NoteCount(locked_);
    NoteWrite(status);
    return status;
  }

  absl::Status Migrate(absl::FunctionRef<absl::Status(Storage&)> write_roster) override {
    ASSIGN_OR_RETURN(const std::unique_ptr<Turn> turn, TakeTurn());
    Transaction transaction = std::move(writing_);
    RETURN_IF_ERROR(older_replicas_.CheckGone(*transaction));
    RETURN_IF_ERROR(UnfinishedStorage(*transaction, locked_).Migrate(write_roster));
    RETURN_IF_ERROR(transaction->Commit());
    // Nothing reads them any more, so they do no harm if they stay.
    if (transaction->Run("BEGIN").ok() && DropIndexesOfFormat1(*transaction).ok()) {
      transaction->Commit().IgnoreError();
    }
    return absl::OkStatus();
  }

  std::uint64_t key_count() const override { return key_count_; }
  bool writable() const override { return writable_ && !standby_.lost(); }
  Sharing* sharing() override { return this; }

 private:
  class HeldTurn final : public Turn {
   public:
    explicit HeldTurn(SharedStorage& storage) : storage_(storage), lock_(storage.turn_mutex_) {
      ++storage_.nested_turns_;
    }
    ~HeldTurn() override {
      if (--storage_.nested_turns_ == 0) storage_.writing_.reset();
    }
    const std::string& header() const override { return storage_.locked_.header; }

   private:
    SharedStorage& storage_;
    const std::lock_guard<std::recursive_mutex> lock_;
  };

  absl::StatusOr<std::unique_ptr<Turn>> TakeTurn() override {
    auto turn = std::make_unique<HeldTurn>(*this);
    if (writing_ != nullptr) return turn;
    absl::Status status = BeginWriting();
    if (status.ok()) return turn;
    NoteWrite(status);
    return status;
  }

  // Without the standby, each commit would hold one of the server's connections until it is back.
  absl::StatusOr<Transaction> BeginChange(Pool& pool, const char* begin) {
    if (standby_.lost()) return NotReplicatedError();
    ASSIGN_OR_RETURN(Transaction transaction, pool.Begin(begin));
    transaction->GiveUpWhen(standby_.lost());
    return transaction;
  }

  absl::Status ConfirmDurable() override {
    ASSIGN_OR_RETURN(const Transaction db, BeginChange(readers_, "BEGIN"));
    ASSIGN_OR_RETURN(const bool has_standby, HasSynchronousStandby(*db));
    return has_standby ? CommitProbe(*db) : absl::OkStatus();
  }

  absl::Status BeginWriting() {
    ASSIGN_OR_RETURN(Transaction transaction, BeginChange(writer_, kBeginWriting));
    ASSIGN_OR_RETURN(locked_, LockStoreRow(*transaction));
    writing_ = std::move(transaction);
    return absl::OkStatus();
  }

  absl::StatusOr<News> Poll() override {
    ASSIGN_OR_RETURN(const Transaction db, poller_.Begin(kBeginReading));
    ASSIGN_OR_RETURN(const StoreRow store, ReadStoreRow(*db));
    ASSIGN_OR_RETURN(const Rows waiting,
                     db->Query("SELECT count(*) FROM mortise_challenges WHERE ends > now()"));
    News news;
    news.header = store.header;
    news.pending_challenges = waiting.Integer(0, 0);
    news.standby_lost = standby_.lost();
    // A new session may mean that the server was resumed from a snapshot, which nothing else shows.
    const std::uint64_t session = poller_.sessions_opened();
    news.any_key = session != polled_session_;
    RETURN_IF_ERROR(change_log_.Read(*db, store, news));
    if (news.any_key) count_revision_ = 0;
    polled_session_ = session;
    NoteCount(store);
    return news;
  }

  absl::StatusOr<bool> PostChallenge(const Challenge& name, std::string_view sealed,
                                     std::size_t seconds, std::size_t most) override {
    ASSIGN_OR_RETURN(const Transaction db, BeginChange(readers_, "BEGIN"));
    RETURN_IF_ERROR(
        db->Run("DELETE FROM mortise_challenges WHERE id IN (SELECT id FROM mortise_challenges "
                "WHERE ends <= now() FOR UPDATE SKIP LOCKED)"));
    ASSIGN_OR_RETURN(
        const Rows dropped,
        db->Query("DELETE FROM mortise_challenges WHERE id IN (SELECT id FROM mortise_challenges "
                  "WHERE (SELECT count(*) FROM mortise_challenges) >= $1 AND caller = "
                  "(SELECT caller FROM mortise_challenges GROUP BY 1 ORDER BY count(*) DESC "
                  "LIMIT 1) ORDER BY ends LIMIT 1 FOR UPDATE SKIP LOCKED) RETURNING id",
                  {static_cast<std::int64_t>(most)}));
    RETURN_IF_ERROR(
        db->Run("INSERT INTO mortise_challenges VALUES ($1, $2, $3, now() + $4 * interval '1s')",
                {name.id, name.caller, sealed, static_cast<std::int64_t>(seconds)}));
    RETURN_IF_ERROR(db->Commit());
    return !dropped.empty();
  }

  absl::StatusOr<std::optional<std::string>> TakeChallenge(const Challenge& name) override {
    ASSIGN_OR_RETURN(const Transaction db, BeginChange(readers_, "BEGIN"));
    ASSIGN_OR_RETURN(const Rows rows,
                     db->Query("DELETE FROM mortise_challenges WHERE id = $1 AND caller = $2 "
                               "AND ends > now() RETURNING sealed",
                               {name.id, name.caller}));
    RETURN_IF_ERROR(db->Commit());
    return rows.empty() ? std::nullopt : std::optional(rows.Bytes(0, 0));
  }

  // These two errors do not show that the store is unwritable. A lasting loss of the connection is
  // reported as staleness, and standby_ tracks a lost standby by itself.
  void NoteWrite(const absl::Status& status) {
    if (HasReason(status, reason::kStoreUnavailable) || HasReason(status, reason::kNotReplicated))
      return;
    writable_ = status.ok();
  }

  // A slow reader must not put an older count back.
  void NoteCount(const StoreRow& store) {
    const std::lock_guard lock(count_mutex_);
    if (store.revision < count_revision_) return;
    count_revision_ = store.revision;
    key_count_ = std::max<std::int64_t>(store.keys, 0);
  }

  const DataFolder folder_;
  Server server_;
  Pool readers_;
  Pool writer_;
  Pool poller_;
  StandbyWatch standby_;
  std::atomic<bool> writable_ = true;

  std::mutex count_mutex_;
  std::atomic<std::int64_t> count_revision_ = 0;
  std::atomic<std::uint64_t> key_count_ = 0;

  std::recursive_mutex turn_mutex_;  // Guards the next four.
  OlderReplicas older_replicas_;
  int nested_turns_ = 0;
  Transaction writing_;
  StoreRow locked_;

  ChangeLogReader change_log_;
  std::uint64_t polled_session_ = 0;
};

}  // namespace
}  // namespace postgres

absl::Status CreatePostgresStorage(const std::string& conninfo, std::string_view header,
                                   absl::FunctionRef<absl::Status(std::unique_ptr<Storage>)> fill) {
  RETURN_IF_ERROR(CheckConninfo(conninfo));
  ASSIGN_OR_RETURN(const auto session, postgres::Session::Open(conninfo, postgres::kWritePatience));
  RETURN_IF_ERROR(session->Run("BEGIN"));
  RETURN_IF_ERROR(postgres::CreateTables(*session, header));
  RETURN_IF_ERROR(fill(std::make_unique<postgres::UnfinishedStorage>(
      *session, postgres::StoreRow{std::string(header)})));
  ASSIGN_OR_RETURN(const bool has_standby, postgres::HasSynchronousStandby(*session));
  absl::Status status = session->Commit();
  if (status.ok() || !has_standby) return status;
  return Error(
      reason::kNotReplicated, "PostgreSQL has not confirmed that the new store is on its ",
      "synchronous standby. The store may exist all the same, so keep its key file. Bring ",
      "the standby back, and start the daemon to find out");
}

absl::StatusOr<std::unique_ptr<Storage>> OpenPostgresStorage(const std::string& conninfo,
                                                             DataFolder folder) {
  RETURN_IF_ERROR(CheckConninfo(conninfo));
  return std::make_unique<postgres::SharedStorage>(conninfo, std::move(folder));
}

}  // namespace mortise::keystore
