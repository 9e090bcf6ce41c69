// How commands hand over their results.
#pragma once

#include <optional>
#include <string>

#include "client/cli/options.h"

namespace mortise::cli {

// The API's JSON form on one line, with the field names of the .proto files and every default.
std::string ToJson(const google::protobuf::Message& message);

// Prints the response as JSON if that was asked for, and otherwise the line.
absl::Status Report(const Arguments& arguments, const google::protobuf::Message& response,
                    const std::string& line);

// Reports a verification. A failed one is an error, whatever else is printed.
absl::Status ReportVerdict(const Arguments& arguments, const google::protobuf::Message& response,
                           bool valid, std::uint32_t version, const std::string& what);

Parameter OutParameter(Contents contents = Contents::kOther);

// A short second output, without which the first is useless, or the other way round.
struct Companion {
  std::string path;
  const std::string* bytes;
  Secrecy secrecy;
};

// Delivers `bytes`, a field of `response`, to --out or standard output. A terminal gets base64 in
// place of binary. --json prints the response, without that field if a file has it. With a
// companion, both are delivered or neither is, and the companion appears last.
absl::Status Deliver(const Arguments& arguments, const google::protobuf::Message& response,
                     std::string* bytes, Encoding encoding, Secrecy secrecy,
                     const std::optional<Companion>& companion = std::nullopt);

}  // namespace mortise::cli
