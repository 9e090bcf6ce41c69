#include "keystore/storage/connection.h"

#include <sys/statvfs.h>

#include <cerrno>
#include <utility>

#include "keystore/base/reasons.h"

namespace mortise::keystore {
namespace {

// The journal mode is not WAL, which cannot open a store on a full or read-only disk, and keeps
// deleted pages. EXTRA also syncs the directory once the journal is deleted, which is the moment of
// commit. cell_size_check is off, or one damaged row would cost every row of its page.
constexpr char kSettings[] = R"(
  PRAGMA trusted_schema = OFF;
  PRAGMA journal_mode = DELETE;
  PRAGMA synchronous = EXTRA;
  PRAGMA secure_delete = ON;
  PRAGMA temp_store = MEMORY;
  PRAGMA max_page_count = 16777215;
)";

// How long to wait for a lock that another program, such as the sqlite3 shell, holds.
constexpr int kBusyMilliseconds = 1000;
// Far above any record, so that a damaged length cannot exhaust memory.
constexpr int kMaxValueBytes = 1 << 20;

struct Binder {
  int operator()(std::monostate /*null*/) const { return sqlite3_bind_null(statement, index); }
  int operator()(std::int64_t number) const { return sqlite3_bind_int64(statement, index, number); }
  int operator()(std::string_view text) const {
    // A null pointer would bind NULL.
    return sqlite3_bind_text64(statement, index, text.empty() ? "" : text.data(), text.size(),
                               SQLITE_STATIC, SQLITE_UTF8);
  }
  int operator()(core::ByteView blob) const {
    return sqlite3_bind_blob64(statement, index, blob.data(), blob.size(), SQLITE_STATIC);
  }

  sqlite3_stmt* statement;
  int index;
};

// The errno that SQLite reports is often that of a later call, so check the free space too.
int CauseOfFailedAccess(const Path& file, int reported) {
  struct statvfs disk{};
  if (statvfs(file.c_str(), &disk) != 0) return reported;
  if ((disk.f_flag & ST_RDONLY) != 0) return EROFS;
  const bool no_blocks = disk.f_blocks != 0 && disk.f_bavail == 0;
  const bool no_inodes = disk.f_files != 0 && disk.f_favail == 0;
  return no_blocks || no_inodes ? ENOSPC : reported;
}

}  // namespace

std::string Connection::Row::Bytes(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  if (bytes == nullptr) return {};
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

Connection::Connection(Path file, Mode mode)
    : file_(std::move(file)),
      mode_(mode),
      vfs_(mode == Mode::kDirect ? NewScrubbingVfs() : NewOverlayVfs()) {}

Connection::~Connection() {
  for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
  sqlite3_close(db_);
}

absl::StatusOr<std::unique_ptr<Connection>> Connection::Open(const Path& file, Mode mode) {
  std::unique_ptr<Connection> connection(new Connection(file, mode));
  const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_EXRESCODE;
  const int code = sqlite3_open_v2(file.c_str(), &connection->db_, flags, connection->vfs_->name());
  if (code != SQLITE_OK) return connection->Failure(code);
  sqlite3_db_config(connection->db_, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
  sqlite3_limit(connection->db_, SQLITE_LIMIT_LENGTH, kMaxValueBytes);
  sqlite3_busy_timeout(connection->db_, kBusyMilliseconds);
  RETURN_IF_ERROR(connection->RunScript(kSettings));
  if (mode == Mode::kOverlay) RETURN_IF_ERROR(connection->RunScript("PRAGMA query_only = ON"));
  return connection;
}

absl::Status Connection::Run(const char* sql, Values values) {
  return Run(sql, values, [](Row /*row*/) {});
}

absl::Status Connection::Run(const char* sql, Values values, absl::FunctionRef<void(Row)> on_row) {
  sqlite3_stmt*& statement = statements_[sql];
  if (statement == nullptr) {
    const int code =
        sqlite3_prepare_v3(db_, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, nullptr);
    if (code != SQLITE_OK) return Failure(code);
  }
  int code = SQLITE_OK;
  Binder binder{statement, 0};
  for (const Value& value : values) {
    ++binder.index;
    if (code == SQLITE_OK) code = std::visit(binder, value);
  }
  if (code == SQLITE_OK) {
    while ((code = sqlite3_step(statement)) == SQLITE_ROW) on_row(Row(statement));
  }
  absl::Status status = code == SQLITE_DONE ? absl::OkStatus() : Failure(code);
  sqlite3_reset(statement);
  sqlite3_clear_bindings(statement);
  return status;
}

absl::StatusOr<std::int64_t> Connection::Integer(const char* sql, Values values) {
  std::int64_t result = 0;
  RETURN_IF_ERROR(Run(sql, values, [&](Row row) { result = row.Integer(0); }));
  return result;
}

absl::Status Connection::RunScript(const std::string& sql) {
  const int code = sqlite3_exec(db_, sql.c_str(), nullptr, nullptr, nullptr);
  return code == SQLITE_OK ? absl::OkStatus() : Failure(code);
}

void Connection::EndTransaction() {
  if (sqlite3_get_autocommit(db_) == 0) Run("ROLLBACK").IgnoreError();
}

absl::Status Connection::Failure(int code) const {
  const int kind = code & 0xff;
  int cause = 0;
  if (kind == SQLITE_IOERR || kind == SQLITE_CANTOPEN) {
    cause = CauseOfFailedAccess(file_, sqlite3_system_errno(db_));
  }
  const std::string store = Concat("the store ", QuotePath(file_));
  const std::string detail = Concat(" (SQLite error ", code, ", ", Quote(sqlite3_errmsg(db_)), ")");

  if (kind == SQLITE_FULL || cause == ENOSPC || cause == EDQUOT || cause == EFBIG) {
    return Error(reason::kDiskFull, "there is no room to change ", store,
                 ": free some space on its disk, and try again");
  }
  if (kind == SQLITE_READONLY || cause == EROFS) {
    return Error(reason::kStoreReadOnly, store,
                 " is read-only: make it and its folder writable, and try again", detail);
  }
  // The SQL is fixed, so SQLITE_ERROR means that a table or a column is not as it was made.
  if (kind == SQLITE_CORRUPT || kind == SQLITE_NOTADB || kind == SQLITE_TOOBIG ||
      kind == SQLITE_CONSTRAINT || kind == SQLITE_ERROR) {
    return Error(reason::kDamagedStore, store, " is damaged: restore it from a backup", detail);
  }
  if (kind == SQLITE_BUSY) {
    return Error(reason::kStoreUnavailable, "another program has locked ", store, ": close it");
  }
  return Error(reason::kStoreUnavailable, "cannot use ", store,
               ": check its disk, and that this user owns it and its folder", detail);
}

}  // namespace mortise::keystore
