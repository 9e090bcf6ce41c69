#include "client/command/file_rule.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <vector>

#include "absl/strings/str_cat.h"
#include "client/command/output_file.h"
#include "client/command/protected_files.h"
#include "client/status.h"
#include "core/host/status_macros.h"

namespace mortise::cli {
namespace {

constexpr char kStandardInputName[] = "standard input";
constexpr char kStandardErrorName[] = "standard error";

struct AdmittedInput {
  std::string parameter;    // Empty for a file that the command found by itself.
  std::string description;  // For messages.
  struct stat file;
};

struct AdmittedOutput {
  std::string argument;  // As the command will ask for it. Empty for a stream of messages.
  std::string description;
  Destination place;
  std::string in_place_of;  // The parameter whose file it may replace.

  bool carries_messages() const { return argument.empty(); }
};

struct AdmittedFiles {
  std::vector<AdmittedInput> inputs;
  std::vector<AdmittedOutput> outputs;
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

absl::Status Conflict(const AdmittedOutput& output, const std::string& victim) {
  const Destination& place = output.place;
  const bool emptied = place.kind == Destination::Kind::kDescriptor && place.existing &&
                       S_ISREG(place.existing->st_mode) && place.existing->st_size == 0;
  if (output.description == kStandardErrorName) DivertStandardError();
  return client::Error(
      absl::StatusCode::kInvalidArgument, "OUTPUT_CONFLICT",
      absl::StrCat(output.description, " would land on ", victim, ": give it a place of its own",
                   emptied ? ". If that file had contents, the shell's > has emptied it" : ""));
}

absl::Status CheckApart(const AdmittedOutput& output, const AdmittedInput& input) {
  if (!output.place.StoresBytes() || !output.place.Is(input.file)) return absl::OkStatus();
  const bool in_place =
      output.place.kind == Destination::Kind::kFile && !output.in_place_of.empty() &&
      (input.parameter == output.in_place_of || input.parameter == kStandardInputName);
  return in_place ? absl::OkStatus() : Conflict(output, input.description);
}

absl::Status CheckApart(const AdmittedOutput& output, const AdmittedOutput& earlier) {
  if (output.place.IsCharacterDevice() || !output.place.IsSameAs(earlier.place)) {
    return absl::OkStatus();
  }
  // Messages may share a stream with each other and with a result, as after 2>&1.
  if (earlier.carries_messages() && output.place.kind != Destination::Kind::kFile) {
    return absl::OkStatus();
  }
  return Conflict(output, "another output, " + earlier.description);
}

absl::Status AddInput(const std::string& parameter, const std::string& path) {
  AdmittedInput input{parameter, "the input " + path, {}};
  if (path == "-") input.description = "the file that is standard input";
  // Whoever reads a missing file reports it.
  if ((path == "-" ? fstat(STDIN_FILENO, &input.file) : stat(path.c_str(), &input.file)) != 0) {
    return absl::OkStatus();
  }
  for (const AdmittedOutput& output : Admitted().outputs) {
    RETURN_IF_ERROR(CheckApart(output, input));
  }
  Admitted().inputs.push_back(std::move(input));
  return absl::OkStatus();
}

absl::Status AddOutput(AdmittedOutput output, Contents contents) {
  for (const AdmittedInput& input : Admitted().inputs) RETURN_IF_ERROR(CheckApart(output, input));
  for (const AdmittedOutput& earlier : Admitted().outputs) {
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
  // A log of errors does no harm there, and its refusal could be told to nobody.
  if (output.description != kStandardErrorName && IsInDataFolder(output.place)) {
    return Conflict(output, output.place.target.native() + ", in a store's data folder");
  }
  if (const auto what = DescribeIrreplaceable(output.place, contents)) {
    return absl::AlreadyExistsError(absl::StrCat(output.description, " would replace ", *what,
                                                 ": name another file, or remove that one first"));
  }
  Admitted().outputs.push_back(std::move(output));
  return absl::OkStatus();
}

absl::Status AddNamedInputs(const Parameter& parameter, const Arguments& arguments) {
  std::vector<std::string> paths = arguments.All(parameter.name);
  if (paths.empty() && parameter.variable != nullptr) {
    if (const char* path = secure_getenv(parameter.variable)) paths.emplace_back(path);
  }
  for (const std::string& path : paths) RETURN_IF_ERROR(AddInput(parameter.name, path));
  return absl::OkStatus();
}

absl::Status AddNamedOutput(const Parameter& parameter, Arguments& arguments) {
  if (!arguments.Has(parameter.name) && !parameter.standard_output_by_default) {
    return absl::OkStatus();
  }
  std::string path = arguments.Text(parameter.name, "-");
  ASSIGN_OR_RETURN(Destination place, Destination::Of(path));
  const Destination standard = Destination::OfDescriptor(STDOUT_FILENO, "standard output");
  // /dev/null and /dev/tty are files of their own, even if standard output goes there too.
  const bool is_stream = place.kind == Destination::Kind::kDescriptor ||
                         (place.kind == Destination::Kind::kSpecial && !place.IsCharacterDevice());
  if (path != "-" && is_stream && place.IsSameAs(standard)) {
    path = "-";
    place = standard;
    arguments.Set(parameter.name, {path});
  }
  const std::string description =
      parameter.name + (path == "-" ? " (standard output)" : " " + path);
  return AddOutput({path, description, place, parameter.in_place_of}, parameter.contents);
}

}  // namespace

absl::Status AdmitFiles(const Parameters& parameters, Arguments& arguments) {
  RETURN_IF_ERROR(AddInput(kStandardInputName, "-"));
  for (const Parameter& parameter : parameters) {
    if (parameter.file == FileRole::kInput) RETURN_IF_ERROR(AddNamedInputs(parameter, arguments));
  }
  // Standard error comes first, since any other complaint is written to it.
  for (const auto& [descriptor, name] :
       {std::pair{STDERR_FILENO, kStandardErrorName}, {STDOUT_FILENO, "standard output"}}) {
    RETURN_IF_ERROR(
        AddOutput({"", name, Destination::OfDescriptor(descriptor, name), ""}, Contents::kOther));
  }
  for (const Parameter& parameter : parameters) {
    if (parameter.file == FileRole::kOutput) RETURN_IF_ERROR(AddNamedOutput(parameter, arguments));
  }
  // A file that is made and not committed leaves no trace.
  for (const AdmittedOutput& output : Admitted().outputs) {
    if (output.place.kind != Destination::Kind::kFile) continue;
    RETURN_IF_ERROR(OutputFile::Create(output.argument, Secrecy::kPublic).status());
  }
  return absl::OkStatus();
}

absl::Status AdmitInput(const std::string& path) {
  struct stat file{};
  if (path == "-" || stat(path.c_str(), &file) != 0) return absl::OkStatus();
  for (const AdmittedInput& input : Admitted().inputs) {
    if (input.file.st_dev == file.st_dev && input.file.st_ino == file.st_ino) {
      return absl::OkStatus();
    }
  }
  return AddInput("", path);
}

absl::StatusOr<Destination> AdmitOutput(const std::string& path) {
  for (const AdmittedOutput& output : Admitted().outputs) {
    if (output.argument == path) return output.place;
  }
  ASSIGN_OR_RETURN(Destination place, Destination::Of(path));
  RETURN_IF_ERROR(AddOutput({path, place.name, place, ""}, Contents::kOther));
  return place;
}

void ReserveStandardStreams() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) >= 0) continue;
    open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);  // The lowest free number.
  }
}

}  // namespace mortise::cli
