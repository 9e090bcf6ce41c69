// Stands for the other files of this folder in a build without libpq.
#include "keystore/base/status.h"
#include "keystore/storage/postgres/postgres.h"

namespace mortise::keystore {

absl::Status CheckConninfo(const std::string& /*conninfo*/) {
  return Error(reason::kInvalidArgument,
               "this mortised was built without PostgreSQL: build it with -DMORTISE_POSTGRES=ON");
}

absl::Status CreatePostgresStorage(
    const std::string& conninfo, std::string_view /*header*/,
    absl::FunctionRef<absl::Status(std::unique_ptr<Storage>)> /*fill*/) {
  return CheckConninfo(conninfo);
}

absl::StatusOr<std::unique_ptr<Storage>> OpenPostgresStorage(const std::string& conninfo,
                                                             DataFolder /*folder*/) {
  return CheckConninfo(conninfo);
}

}  // namespace mortise::keystore
