// Storage in one SQLite file.
#pragma once

#include <memory>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "keystore/storage/files.h"
#include "keystore/storage/storage.h"

namespace mortise::keystore {

// A data folder, locked against every other process for as long as this lives.
class DataFolder {
 public:
  // Needs no write, and leaves nothing behind after a crash.
  static absl::StatusOr<DataFolder> Lock(const Path& path);

  Path store_file() const { return path_ / "mortise.db"; }

  // Fails if there is a store here, or what is left of one.
  absl::Status CheckUnused() const;

 private:
  DataFolder(Path path, Descriptor lock) : path_(std::move(path)), lock_(std::move(lock)) {}

  Path path_;
  Descriptor lock_;
};

// Builds a store under a temporary name, and renames it once `fill` succeeds. `fill` must not keep
// the storage.
absl::Status CreateSqliteStorage(const DataFolder& folder, std::string_view header,
                                 absl::FunctionRef<absl::Status(std::unique_ptr<Storage>)> fill);

absl::StatusOr<std::unique_ptr<Storage>> OpenSqliteStorage(DataFolder folder);

}  // namespace mortise::keystore
