// Who may read and write a file that a command makes.
#pragma once

#include "absl/status/status.h"
#include "common/destination.h"

namespace mortise::cli {

using common::Destination;

enum class Secrecy { kPublic, kSecret };

// Gives `descriptor`, a new and empty file of mode 0600, the owner, group, mode, ACL and SELinux
// label of the file that it will replace. A secret is for its owner alone, unless someone chose the
// old file's readers. Fails if the owner or group cannot be kept.
absl::Status SetAccess(int descriptor, const Destination& place, Secrecy secrecy);

}  // namespace mortise::cli
