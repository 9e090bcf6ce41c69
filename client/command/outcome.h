// How a command's status reaches the user: a line on standard error, and the exit code.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "common/file_error.h"

namespace mortise::cli {

inline constexpr char kExitCodeHelp[] =
    "Exit codes:\n"
    "  0  done                           6  the key's state or algorithm forbids it\n"
    "  1  not valid, or not authentic    7  no daemon, or no answer\n"
    "  2  bad arguments or input         8  a limit, or a full disk\n"
    "  3  no such key or version         9  a damaged record\n"
    "  4  it already exists             10  anything else\n"
    "  5  permission denied";

// Also fails a command whose standard output could not be written.
int Conclude(const char* program, absl::Status status, bool json);

using common::FileError;

}  // namespace mortise::cli
