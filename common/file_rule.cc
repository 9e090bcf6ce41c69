#include "common/file_rule.h"

#include <fcntl.h>
#include <unistd.h>

#include "absl/strings/str_cat.h"
#include "common/reason.h"
#include "core/host/status_macros.h"

namespace mortise::common {
namespace {

constexpr char kStandardErrorName[] = "standard error";

struct AdmittedInput {
  std::string parameter;    // Empty for a file that the command found by itself.
  std::string description;  // For messages.
  struct stat file;
};

struct AdmittedFiles {
  std::vector<AdmittedInput> inputs;
  std::vector<Output> outputs;
};

AdmittedFiles& Admitted() {
  static AdmittedFiles files;
  return files;
}

// For when the complaint would itself land on the file that it protects.
void DivertStandardError() {
  int elsewhere = open("/dev/tty", O_WRONLY | O_CLOEXEC);
  if (elsewhere < 0) elsewhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
  dup2(elsewhere, STDERR_FILENO);
  close(elsewhere);
}

absl::Status Conflict(const Output& output, const std::string& victim) {
  const Destination& place = output.place;
  const bool emptied = place.kind == Destination::Kind::kDescriptor && place.existing &&
                       S_ISREG(place.existing->st_mode) && place.existing->st_size == 0;
  if (output.description == kStandardErrorName) DivertStandardError();
  return WithReason(
      absl::InvalidArgumentError(absl::StrCat(
          output.description, " would land on ", victim, ": give it a place of its own",
          emptied ? ". If that file had contents, the shell's > has emptied it" : "")),
      kOutputConflict);
}

absl::Status CheckApart(const Output& output, const AdmittedInput& input) {
  if (!output.place.StoresBytes() || !output.place.Is(input.file)) return absl::OkStatus();
  const bool in_place =
      output.place.kind == Destination::Kind::kFile && !output.in_place_of.empty() &&
      (input.parameter == output.in_place_of || input.parameter == kStandardInputName);
  return in_place ? absl::OkStatus() : Conflict(output, input.description);
}

absl::Status CheckApart(const Output& output, const Output& earlier) {
  if (output.place.IsCharacterDevice() || !output.place.IsSameAs(earlier.place)) {
    return absl::OkStatus();
  }
  // Messages may share a stream with each other and with a result, as after 2>&1.
  if (earlier.argument.empty() && output.place.kind != Destination::Kind::kFile) {
    return absl::OkStatus();
  }
  return Conflict(output, "another output, " + earlier.description);
}

}  // namespace

absl::Status AdmitInput(const std::string& parameter, const std::string& path) {
  AdmittedInput input{parameter, "the input " + path, {}};
  if (path == "-") input.description = "the file that is standard input";
  // Whoever reads a missing file reports it.
  if ((path == "-" ? fstat(STDIN_FILENO, &input.file) : stat(path.c_str(), &input.file)) != 0) {
    return absl::OkStatus();
  }
  for (const Output& output : Admitted().outputs) {
    RETURN_IF_ERROR(CheckApart(output, input));
  }
  Admitted().inputs.push_back(std::move(input));
  return absl::OkStatus();
}

absl::Status AdmitOutput(Output output, Contents contents) {
  for (const AdmittedInput& input : Admitted().inputs) RETURN_IF_ERROR(CheckApart(output, input));
  for (const Output& earlier : Admitted().outputs) {
    RETURN_IF_ERROR(CheckApart(output, earlier));
  }
  if (contents == Contents::kKeyFile && output.place.kind == Destination::Kind::kFile &&
      output.place.existing) {
    return absl::AlreadyExistsError(output.place.name +
                                    " already exists: to use it, give it as --key-file");
  }
  if (const auto what = DescribeDaemonFile(output.place)) {
    return Conflict(output, output.place.target.native() + ", " + *what);
  }
  if (const auto what = DescribeIrreplaceable(output.place, contents)) {
    return absl::AlreadyExistsError(absl::StrCat(output.description, " would replace ", *what,
                                                 ": name another file, or remove that one first"));
  }
  Admitted().outputs.push_back(std::move(output));
  return absl::OkStatus();
}

absl::Status AdmitStandardOutputs() {
  // Standard error comes first, since any other complaint is written to it.
  for (const auto& [descriptor, name] :
       {std::pair{STDERR_FILENO, kStandardErrorName}, {STDOUT_FILENO, "standard output"}}) {
    RETURN_IF_ERROR(
        AdmitOutput({"", name, Destination::OfDescriptor(descriptor, name), ""}, Contents::kOther));
  }
  return absl::OkStatus();
}

const std::vector<Output>& AdmittedOutputs() { return Admitted().outputs; }

absl::Status AdmitInput(const std::string& path) {
  struct stat file{};
  if (path == "-" || stat(path.c_str(), &file) != 0) return absl::OkStatus();
  for (const AdmittedInput& input : Admitted().inputs) {
    if (input.file.st_dev == file.st_dev && input.file.st_ino == file.st_ino) {
      return absl::OkStatus();
    }
  }
  return AdmitInput("", path);
}

absl::StatusOr<Destination> AdmitOutput(const std::string& path) {
  for (const Output& output : Admitted().outputs) {
    if (output.argument == path) return output.place;
  }
  ASSIGN_OR_RETURN(Destination place, Destination::Of(path));
  RETURN_IF_ERROR(AdmitOutput({path, place.name, place, ""}, Contents::kOther));
  return place;
}

void ReserveStandardStreams() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) >= 0) continue;
    open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);  // The lowest free number.
  }
}

}  // namespace mortise::common
