// The one rule for output files: no output lands on an input, on another output, or on a daemon's
// files, by any link or redirection.
//
// The parser applies it before a command runs, to the standard streams and to every file that a
// parameter names. InputFile and OutputFile apply it again, so it also covers a file that a command
// finds by itself. A process runs one command, and opens its files on one thread.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "client/command/command.h"
#include "client/command/destination.h"

namespace mortise::cli {

// Also fails if an output cannot be made. Every other name for standard output becomes "-".
absl::Status AdmitFiles(const Parameters& parameters, Arguments& arguments);

absl::Status AdmitInput(const std::string& path);
absl::StatusOr<Destination> AdmitOutput(const std::string& path);

// Gives a closed standard stream's number to /dev/null, opened so that every use still fails.
// Otherwise the next file to be opened would take the number, and receive the messages.
void ReserveStandardStreams();

}  // namespace mortise::cli
