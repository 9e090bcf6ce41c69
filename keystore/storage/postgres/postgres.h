// Storage in a PostgreSQL database, which replicas share.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "keystore/storage/sqlite_storage.h"

namespace mortise::keystore {

// `conninfo` is a connection string or URI of libpq's. It may not hold a password, since settings
// show on command lines.
absl::Status CheckConninfo(const std::string& conninfo);

// Makes the tables and fills them in one transaction. `fill` must not keep the storage.
absl::Status CreatePostgresStorage(const std::string& conninfo, std::string_view header,
                                   absl::FunctionRef<absl::Status(std::unique_ptr<Storage>)> fill);

// It keeps the folder locked, so that two replicas cannot share an audit log.
absl::StatusOr<std::unique_ptr<Storage>> OpenPostgresStorage(const std::string& conninfo,
                                                             DataFolder folder);

}  // namespace mortise::keystore
