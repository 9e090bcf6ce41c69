// The one rule for output files: no output lands on an input, on another output, or on a daemon's
// files, by any link or redirection.
//
// A program admits each of its files before it uses any, and each is checked against those that
// came before it. A process runs one command, and admits its files on one thread.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/destination.h"
#include "common/protected_files.h"

namespace mortise::common {

inline constexpr char kOutputConflict[] = "OUTPUT_CONFLICT";
inline constexpr char kStandardInputName[] = "standard input";

struct Output {
  std::string argument;  // As the command will ask for it. Empty for a stream of messages.
  std::string description;
  Destination place;
  std::string in_place_of;  // The parameter whose file it may replace.
};

// For a file that a parameter names. The path "-" is standard input.
absl::Status AdmitInput(const std::string& parameter, const std::string& path);
absl::Status AdmitOutput(Output output, Contents contents);

// For a file that is about to be opened, and may or may not have been admitted already.
absl::Status AdmitInput(const std::string& path);
absl::StatusOr<Destination> AdmitOutput(const std::string& path);

// Standard output and standard error.
absl::Status AdmitStandardOutputs();

const std::vector<Output>& AdmittedOutputs();

// Gives a closed standard stream's number to /dev/null, opened so that every use still fails.
// Otherwise the next file to be opened would take the number, and receive the messages.
void ReserveStandardStreams();

}  // namespace mortise::common
