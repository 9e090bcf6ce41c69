#include "client/command/outcome.h"

#include <cerrno>
#include <cstdio>

#include "client/command/json.h"
#include "client/command/text.h"
#include "client/status.h"

namespace mortise::cli {
namespace {

// Scripts rely on these numbers for ever.
int ExitCode(const absl::Status& status) {
  const std::string reason = client::Reason(status);
  if (reason == client::kNotValid || reason == "DECRYPTION_FAILED") return 1;
  using Code = absl::StatusCode;
  switch (status.code()) {
    case Code::kOk:
      return 0;
    case Code::kInvalidArgument:
    case Code::kOutOfRange:
      return 2;
    case Code::kNotFound:
      return 3;
    case Code::kAlreadyExists:
      return 4;
    case Code::kPermissionDenied:
    case Code::kUnauthenticated:
      return 5;
    case Code::kFailedPrecondition:
    case Code::kAborted:
      return 6;
    case Code::kUnavailable:
    case Code::kDeadlineExceeded:
      return 7;
    case Code::kResourceExhausted:
      return 8;
    case Code::kDataLoss:
      return 9;
    default:
      return 10;
  }
}

}  // namespace

int Conclude(const char* program, absl::Status status, bool json) {
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    status.Update(FileError("write", "standard output", errno));
  }
  if (status.ok()) return 0;
  const std::string message = Printable(std::string(status.message()));
  if (json) {
    const std::string code = absl::StatusCodeToString(status.code());
    const std::string reason = client::Reason(status);
    Note(JsonLine(
        {{"error",
          {{"code", code}, {"reason", reason.empty() ? code : reason}, {"message", message}}}}));
  } else {
    Note(program + (": " + message));
  }
  return ExitCode(status);
}

}  // namespace mortise::cli
