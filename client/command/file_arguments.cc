#include "client/command/file_arguments.h"

#include <unistd.h>

#include <cstdlib>
#include <vector>

#include "client/command/output_file.h"
#include "common/file_rule.h"
#include "core/host/status_macros.h"

namespace mortise::cli {
namespace {

absl::Status AdmitNamedInputs(const Parameter& parameter, const Arguments& arguments) {
  std::vector<std::string> paths = arguments.All(parameter.name);
  if (paths.empty() && parameter.variable != nullptr) {
    if (const char* path = secure_getenv(parameter.variable)) paths.emplace_back(path);
  }
  for (const std::string& path : paths) RETURN_IF_ERROR(common::AdmitInput(parameter.name, path));
  return absl::OkStatus();
}

absl::Status AdmitNamedOutput(const Parameter& parameter, Arguments& arguments) {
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
  return common::AdmitOutput({path, description, place, parameter.in_place_of}, parameter.contents);
}

}  // namespace

absl::Status AdmitFiles(const Parameters& parameters, Arguments& arguments) {
  RETURN_IF_ERROR(common::AdmitInput(common::kStandardInputName, "-"));
  for (const Parameter& parameter : parameters) {
    if (parameter.file == FileRole::kInput) RETURN_IF_ERROR(AdmitNamedInputs(parameter, arguments));
  }
  RETURN_IF_ERROR(common::AdmitStandardOutputs());
  for (const Parameter& parameter : parameters) {
    if (parameter.file == FileRole::kOutput)
      RETURN_IF_ERROR(AdmitNamedOutput(parameter, arguments));
  }
  // A file that is made and not committed leaves no trace.
  for (const common::Output& output : common::AdmittedOutputs()) {
    if (output.place.kind != Destination::Kind::kFile) continue;
    RETURN_IF_ERROR(OutputFile::Create(output.argument, Secrecy::kPublic).status());
  }
  return absl::OkStatus();
}

}  // namespace mortise::cli
