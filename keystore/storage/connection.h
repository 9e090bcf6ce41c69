// One SQLite connection, with the store's settings and the store's errors.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <variant>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "keystore/storage/files.h"
#include "keystore/storage/vfs_shim.h"

namespace mortise::keystore {

// For one thread at a time.
class Connection {
 public:
  enum class Mode {
    kDirect,   // Read-only, if that is all that the file allows.
    kOverlay,  // Always read-only: see NewOverlayVfs.
  };

  // NULL, an integer, text or a blob.
  using Value = std::variant<std::monostate, std::int64_t, std::string_view, core::ByteView>;
  using Values = std::initializer_list<Value>;

  class Row {
   public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}
    bool IsNull(int column) const { return sqlite3_column_type(statement_, column) == SQLITE_NULL; }
    std::int64_t Integer(int column) const { return sqlite3_column_int64(statement_, column); }
    std::string Bytes(int column) const;

   private:
    sqlite3_stmt* statement_;
  };

  // The file must exist, and its path be absolute.
  static absl::StatusOr<std::unique_ptr<Connection>> Open(const Path& file, Mode mode);
  ~Connection();

  // `sql` is one statement, and is never freed: it is prepared once, and found by its address.
  absl::Status Run(const char* sql, Values values = {});
  absl::Status Run(const char* sql, Values values, absl::FunctionRef<void(Row)> on_row);
  // The first column of the last row, or 0.
  absl::StatusOr<std::int64_t> Integer(const char* sql, Values values = {});
  absl::Status RunScript(const std::string& sql);

  // Rolls back whatever is still open. What it fails to undo, the next read does.
  void EndTransaction();
  // Drops cached pages, so that nothing erased from the file can come back into a journal.
  void ForgetPages() { sqlite3_db_release_memory(db_); }

  bool read_only() const {
    return mode_ == Mode::kOverlay || sqlite3_db_readonly(db_, "main") != 0;
  }

 private:
  Connection(Path file, Mode mode);

  absl::Status Failure(int code) const;

  const Path file_;
  const Mode mode_;
  const std::unique_ptr<VfsShim> vfs_;
  sqlite3* db_ = nullptr;
  std::unordered_map<const char*, sqlite3_stmt*> statements_;
};

}  // namespace mortise::keystore
