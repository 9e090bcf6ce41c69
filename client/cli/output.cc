#include "client/cli/output.h"

#include <google/protobuf/util/json_util.h>

#include "client/command/json.h"
#include "core/ct/secret.h"

namespace mortise::cli {
namespace {

absl::Status WriteAndCommit(OutputFile& file, const std::string& bytes,
                            const std::optional<Companion>& companion) {
  if (!companion) {
    RETURN_IF_ERROR(file.Write(bytes));
    return file.Commit();
  }
  ASSIGN_OR_RETURN(OutputFile second, OutputFile::Create(companion->path, companion->secrecy));
  return OutputFile::CommitTogether({{&file, &bytes}, {&second, companion->bytes}});
}

}  // namespace

std::string ToJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.always_print_primitive_fields = true;
  options.preserve_proto_field_names = true;
  std::string json;
  const auto status = google::protobuf::util::MessageToJsonString(message, &json, options);
  return status.ok() ? json : JsonLine({{"unprintable", status.ToString()}});
}

absl::Status Report(const Arguments& arguments, const google::protobuf::Message& response,
                    const std::string& line) {
  Print(arguments.json() ? ToJson(response) : Printable(line));
  return absl::OkStatus();
}

absl::Status ReportVerdict(const Arguments& arguments, const google::protobuf::Message& response,
                           bool valid, std::uint32_t version, const std::string& what) {
  if (valid) {
    return Report(arguments, response,
                  version == 0 ? "valid" : "valid (version " + std::to_string(version) + ")");
  }
  if (arguments.json()) Print(ToJson(response));
  return client::Error(absl::StatusCode::kInvalidArgument, client::kNotValid,
                       "the " + what + " is NOT valid");
}

Parameter OutParameter(Contents contents) {
  Parameter parameter = OutputPath("--out", "Write to this file, not standard output", contents);
  parameter.standard_output_by_default = true;
  return parameter;
}

absl::Status Deliver(const Arguments& arguments, const google::protobuf::Message& response,
                     std::string* bytes, Encoding encoding, Secrecy secrecy,
                     const std::optional<Companion>& companion) {
  const std::string path = arguments.Text("--out", "-");
  const bool within_json = arguments.json() && path == "-";
  ASSIGN_OR_RETURN(OutputFile file, OutputFile::Create(path, secrecy));
  std::string spelled = within_json ? ToJson(response) + "\n" : Encode(*bytes, encoding);
  if (file.IsTerminal() && !within_json && !IsPlainText(spelled)) {
    Note("This is base64, because the output is a terminal. Use --out FILE for the bytes.");
    spelled = Encode(*bytes, Encoding::kBase64);
  }
  if (file.IsTerminal() && !spelled.empty() && spelled.back() != '\n') spelled += '\n';
  absl::Status written = WriteAndCommit(file, spelled, companion);
  for (std::string* copy : {bytes, &spelled}) core::WipeBytes(core::AsMutableBytes(*copy));
  bytes->clear();
  if (written.ok() && arguments.json() && !within_json) Print(ToJson(response));
  return written;
}

}  // namespace mortise::cli
