#include "keystore/storage/postgres/session.h"

#include <poll.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <optional>

#include "core/ct/bytes.h"
#include "keystore/base/reasons.h"
#include "keystore/storage/postgres/postgres.h"

namespace mortise::keystore {

// libpq's own complaint would repeat a part of the string, which might be a password.
absl::Status CheckConninfo(const std::string& conninfo) {
  if (postgres::Libpq() == nullptr) {
    return Error(reason::kInvalidArgument, "PostgreSQL needs libpq.so.5: install libpq5");
  }
  const std::unique_ptr<PQconninfoOption[], void (*)(PQconninfoOption*)> options(
      PQ(conninfoParse)(conninfo.c_str(), nullptr), PQ(conninfoFree));
  if (options == nullptr || conninfo.find('\0') != std::string::npos) {
    return Error(reason::kInvalidArgument, "this is not a connection string, such as ",
                 "\"host=db dbname=mortise\" or \"postgresql://db/mortise\"");
  }
  for (std::size_t i = 0; options[i].keyword != nullptr; ++i) {
    const std::string_view name = options[i].keyword;
    if (options[i].val == nullptr || (name != "password" && name != "sslpassword")) continue;
    return Error(reason::kInvalidArgument,
                 "keep the password out of the connection string: name a file with passfile=");
  }
  return absl::OkStatus();
}

namespace postgres {
namespace {

constexpr Oid kByteaType = 17;
constexpr Oid kBigintType = 20;
constexpr int kBinary = 1;
constexpr std::size_t kMaxValues = 5;

std::string_view FirstLine(const char* message) {
  const std::string_view text = message != nullptr ? message : "";
  return text.substr(0, text.find('\n'));
}

absl::Status FailureOf(const PGresult* result) {
  const std::string_view state = FirstLine(PQ(resultErrorField)(result, PG_DIAG_SQLSTATE));
  const std::string_view message = FirstLine(PQ(resultErrorMessage)(result));
  if (state == "42P01") {
    return Error(reason::kStoreNotFound,
                 "there is no store in this database: check its name, or make one with --init");
  }
  if (state == "42P07" || state == "23505") {  // The second, if two make it at once.
    return Error(reason::kStoreExists, "this database already holds a store, and a store is never ",
                 "overwritten: choose another database");
  }
  if (state == "42501" || state == "3F000") {  // The second, if it may use no schema at all.
    return Error(
        reason::kStoreUnavailable, "PostgreSQL refuses this role (", message,
        "). To make a store, the role must own the database (ALTER DATABASE name OWNER TO ",
        "role), or have USAGE and CREATE on a schema in its search_path. To use a store, ",
        "it needs SELECT, INSERT, UPDATE and DELETE on the tables");
  }
  const Reason& cause = state == "53100"   ? reason::kDiskFull
                        : state == "25006" ? reason::kStoreReadOnly
                                           : reason::kStoreUnavailable;
  return Error(cause, "PostgreSQL failed: ", message);
}

}  // namespace

absl::Status NotReplicatedError() {
  return Error(reason::kNotReplicated,
               "PostgreSQL's synchronous standby does not confirm changes, ",
               "so this one may or may not last: bring the standby back, and repeat the call");
}

std::string Rows::Bytes(int row, int column) const {
  return {PQ(getvalue)(result_.get(), row, column),
          static_cast<std::size_t>(PQ(getlength)(result_.get(), row, column))};
}

std::int64_t Rows::Integer(int row, int column) const {
  const std::string bytes = Bytes(row, column);
  if (bytes.size() != sizeof(std::int64_t)) return 0;
  return static_cast<std::int64_t>(core::LoadBigEndian<std::uint64_t>(core::AsBytes(bytes).data()));
}

absl::StatusOr<std::unique_ptr<Session>> Session::Open(const std::string& conninfo,
                                                       std::chrono::milliseconds patience,
                                                       std::uint64_t era) {
  // The connection string overrides what stands before it, but not what follows. A standby may lag,
  // a fenced primary has been left behind, and a key read from either would stay in the cache.
  const char* const names[] = {"connect_timeout", "fallback_application_name", "gssencmode",
                               "dbname",          "target_session_attrs",      nullptr};
  const char* const values[] = {"3",          "mortised", "disable", conninfo.c_str(),
                                "read-write", nullptr};
  std::unique_ptr<Session> session(
      new Session(PQ(connectdbParams)(names, values, /*expand_dbname=*/1), patience, era));
  PGconn* const connection = session->connection_.get();
  if (PQ(status)(connection) != CONNECTION_OK || PQ(setnonblocking)(connection, 1) != 0) {
    return session->Lost(FirstLine(PQ(errorMessage)(connection)));
  }
  PQ(setNoticeReceiver)(connection, NoteWarning, session.get());
  RETURN_IF_ERROR(session->RunScript(
      Concat("SET default_transaction_isolation = 'read committed'; SET statement_timeout = ",
             patience.count(), "; SELECT pg_advisory_lock_shared(", kSessionMark, ", 2)")
          .c_str()));
  return session;
}

void Session::NoteWarning(void* session, const PGresult* notice) {
  if (FirstLine(PQ(resultErrorField)(notice, PG_DIAG_SEVERITY_NONLOCALIZED)) == "WARNING") {
    static_cast<Session*>(session)->warned_ = true;
  }
}

absl::StatusOr<Rows> Session::Query(const char* sql, Values values) {
  std::array<Oid, kMaxValues> types{};
  std::array<const char*, kMaxValues> data{};
  std::array<int, kMaxValues> sizes{};
  std::array<int, kMaxValues> formats{};
  std::array<core::ByteArray<sizeof(std::int64_t)>, kMaxValues> integers{};
  std::size_t count = 0;
  for (const Value& value : values) {
    std::optional<std::string_view> bytes;
    if (const auto* integer = std::get_if<std::int64_t>(&value)) {
      core::StoreBigEndian(static_cast<std::uint64_t>(*integer), integers.at(count).data());
      bytes = core::AsText(integers[count]);
    } else if (const auto* text = std::get_if<std::string_view>(&value)) {
      bytes = text->empty() ? "" : *text;  // A null pointer would mean NULL.
    }
    types.at(count) = std::holds_alternative<std::string_view>(value) ? kByteaType : kBigintType;
    data[count] = bytes ? bytes->data() : nullptr;
    sizes[count] = bytes ? static_cast<int>(bytes->size()) : 0;
    formats[count++] = kBinary;
  }
  return AwaitResult(!lost_ && PQ(sendQueryParams)(connection_.get(), sql, static_cast<int>(count),
                                                   types.data(), data.data(), sizes.data(),
                                                   formats.data(), kBinary) != 0);
}

absl::Status Session::Run(const char* sql, Values values, absl::FunctionRef<void(Row)> on_row) {
  ASSIGN_OR_RETURN(const Rows rows, Query(sql, values));
  for (int i = 0; i < rows.size(); ++i) on_row({rows, i});
  return absl::OkStatus();
}

absl::StatusOr<Rows> Session::QueryScript(const char* sql) {
  return AwaitResult(!lost_ && PQ(sendQuery)(connection_.get(), sql) != 0);
}

absl::Status Session::Commit() {
  // The server would answer with ROLLBACK, as a success.
  if (!lost_ && PQ(transactionStatus)(connection_.get()) != PQTRANS_INTRANS) {
    return Error(reason::kStoreUnavailable, "PostgreSQL has ended the transaction: try again");
  }
  // Only "on" and "remote_apply" wait for every disk. If the wait for a standby is cancelled, the
  // server reports success with a warning, which client_min_messages could hide.
  warned_ = false;
  const absl::Status status = RunScript(
      "SELECT set_config('synchronous_commit', CASE current_setting('synchronous_commit') "
      "WHEN 'remote_apply' THEN 'remote_apply' ELSE 'on' END, true);"
      "SET LOCAL client_min_messages = warning; COMMIT");
  return warned_ ? NotReplicatedError() : status;
}

bool Session::Reset() {
  standby_lost_ = nullptr;
  return !lost_ &&
         (PQ(transactionStatus)(connection_.get()) == PQTRANS_IDLE || Run("ROLLBACK").ok());
}

// A script stops at its first error, so the last result tells how it went.
absl::StatusOr<Rows> Session::AwaitResult(bool sent) {
  PGconn* const connection = connection_.get();
  if (!sent) return Lost(FirstLine(PQ(errorMessage)(connection)));
  // The server's own limit comes first, and leaves the session usable.
  const auto deadline = std::chrono::steady_clock::now() + patience_ + patience_ / 8;
  Rows last(nullptr);
  while (true) {
    while (PQ(isBusy)(connection) != 0) RETURN_IF_ERROR(AwaitSocket(deadline));
    PGresult* const result = PQ(getResult)(connection);
    if (result == nullptr) break;
    last = Rows(result);
  }
  if (PQ(status)(connection) != CONNECTION_OK) return Lost(FirstLine(PQ(errorMessage)(connection)));
  const ExecStatusType status = PQ(resultStatus)(last.result_.get());
  if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK) return last;
  return FailureOf(last.result_.get());
}

absl::Status Session::AwaitSocket(std::chrono::steady_clock::time_point deadline) {
  PGconn* const connection = connection_.get();
  const int unsent = PQ(flush)(connection);
  if (unsent < 0) return Lost(FirstLine(PQ(errorMessage)(connection)));
  if (PQ(isBusy)(connection) == 0) return absl::OkStatus();  // Flushing may read too.
  if (standby_lost_ != nullptr && *standby_lost_) {
    lost_ = true;
    return NotReplicatedError();
  }
  const auto left =
      std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
  pollfd socket{PQ(socket)(connection), static_cast<short>(unsent > 0 ? POLLIN | POLLOUT : POLLIN),
                0};
  constexpr std::chrono::milliseconds kSlice{100};  // Between two looks at standby_lost_.
  if (left.count() <= 0 ||
      (poll(&socket, 1, static_cast<int>(std::min(left, kSlice).count())) < 0 && errno != EINTR)) {
    return Lost("it does not answer");
  }
  if (PQ(consumeInput)(connection) == 0) return Lost(FirstLine(PQ(errorMessage)(connection)));
  return absl::OkStatus();
}

absl::Status Session::Lost(std::string_view why) {
  lost_ = true;
  return Error(reason::kStoreUnavailable, "cannot reach PostgreSQL: ", why);
}

}  // namespace postgres
}  // namespace mortise::keystore
