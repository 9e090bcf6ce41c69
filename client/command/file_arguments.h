// Applies the rule in common/file_rule.h to a command's arguments, before the command runs.
// InputFile and OutputFile apply it again, so it also covers a file that a command finds by itself.
#pragma once

#include "absl/status/status.h"
#include "client/command/command.h"

namespace mortise::cli {

// Also fails if an output cannot be made. Every other name for standard output becomes "-".
absl::Status AdmitFiles(const Parameters& parameters, Arguments& arguments);

}  // namespace mortise::cli
