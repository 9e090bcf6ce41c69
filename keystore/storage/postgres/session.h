// One connection to PostgreSQL, with the store's settings and the store's errors.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "keystore/storage/postgres/libpq.h"

namespace mortise::keystore::postgres {

// Every column that Query reads is a bytea or a bigint, in binary.
class Rows {
 public:
  explicit Rows(PGresult* result) : result_(result, PQ(clear)) {}

  int size() const { return PQ(ntuples)(result_.get()); }
  bool empty() const { return size() == 0; }
  bool IsNull(int row, int column) const { return PQ(getisnull)(result_.get(), row, column) != 0; }
  std::string Bytes(int row, int column) const;
  std::int64_t Integer(int row, int column) const;

 private:
  friend class Session;
  std::unique_ptr<PGresult, void (*)(PGresult*)> result_;
};

struct Row {
  bool IsNull(int column) const { return rows.IsNull(number, column); }
  std::string Bytes(int column) const { return rows.Bytes(number, column); }
  std::int64_t Integer(int column) const { return rows.Integer(number, column); }

  const Rows& rows;
  int number;
};

// Each session holds the shared advisory lock (kSessionMark, F), where F is the newest format that
// its daemon knows. The release of format 1 holds none.
inline constexpr std::int64_t kSessionMark = 0x4d6f7274;  // "Mort"

// For one thread at a time. It never reconnects, since that would silently end a transaction.
class Session {
 public:
  // NULL, a bigint or a bytea.
  using Value = std::variant<std::monostate, std::int64_t, std::string_view>;
  using Values = std::initializer_list<Value>;

  // `conninfo` has passed CheckConninfo. No statement waits for longer than `patience`, even on a
  // server that is frozen.
  static absl::StatusOr<std::unique_ptr<Session>> Open(const std::string& conninfo,
                                                       std::chrono::milliseconds patience,
                                                       std::uint64_t era = 0);

  // That of the Server when the session was opened.
  std::uint64_t era() const { return era_; }
  // Until Reset, a statement is not waited for once `standby_lost` is true.
  void GiveUpWhen(const std::atomic<bool>& standby_lost) { standby_lost_ = &standby_lost; }

  absl::StatusOr<Rows> Query(const char* sql, Values values = {});
  absl::Status Run(const char* sql, Values values = {}) { return Query(sql, values).status(); }
  absl::Status Run(const char* sql, Values values, absl::FunctionRef<void(Row)> on_row);
  // Gives the rows of the last statement, as text.
  absl::StatusOr<Rows> QueryScript(const char* sql);
  absl::Status RunScript(const char* sql) { return QueryScript(sql).status(); }
  // OK means that the transaction is on the server's disk, and on its synchronous standbys' disks.
  absl::Status Commit();

  // Rolls back whatever is open. False if the session is of no more use.
  bool Reset();

 private:
  Session(PGconn* connection, std::chrono::milliseconds patience, std::uint64_t era)
      : connection_(connection, PQ(finish)), patience_(patience), era_(era) {}

  static void NoteWarning(void* session, const PGresult* notice);
  absl::StatusOr<Rows> AwaitResult(bool sent);
  absl::Status AwaitSocket(std::chrono::steady_clock::time_point deadline);
  absl::Status Lost(std::string_view why);

  bool warned_ = false;  // Before the connection, whose notices set it.
  const std::unique_ptr<PGconn, void (*)(PGconn*)> connection_;
  const std::chrono::milliseconds patience_;
  const std::uint64_t era_;
  const std::atomic<bool>* standby_lost_ = nullptr;
  bool lost_ = false;
};

// For a change that the synchronous standby has not confirmed.
absl::Status NotReplicatedError();

}  // namespace mortise::keystore::postgres
