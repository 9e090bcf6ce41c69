#include "client/cli/stream_commands.h"

#include <utility>

#include "client/cli/output.h"
#include "client/cli/stream_format.h"
#include "client/command/json.h"
#include "core/ct/secret.h"
#include "core/host/system_random.h"

namespace mortise::cli {
namespace {

absl::Status FinishStream(const Arguments& arguments, OutputFile& output, std::uint32_t version,
                          std::uint64_t bytes) {
  RETURN_IF_ERROR(output.Commit());
  if (!arguments.json()) return absl::OkStatus();
  PrintJson({{"format", "stream"}, {"version", version}, {"plaintext_bytes", bytes}});
  return absl::OkStatus();
}

absl::StatusOr<OutputFile> CreateStreamOutput(const Arguments& arguments, Secrecy secrecy) {
  const std::string path = arguments.Text("--out", "-");
  if (EncodingOf(arguments) != Encoding::kBinary) {
    return absl::InvalidArgumentError("this takes a stream, which is binary: leave --encoding out");
  }
  ASSIGN_OR_RETURN(OutputFile output, OutputFile::Create(path, secrecy));
  if (output.IsTerminal() || (arguments.json() && path == "-")) {
    return absl::InvalidArgumentError(
        "a stream is not for a terminal or for JSON: give --out FILE");
  }
  return output;
}

}  // namespace

// Encrypt and not GenerateDataKey, so that the right which a file needs does not depend on its
// size.
absl::Status EncryptStream(const Arguments& arguments, v1::EncryptRequest request,
                           InputFile& input) {
  request.mutable_plaintext()->assign(kDataKeyBytes, '\0');
  const core::MutableBytes data_key = core::AsMutableBytes(*request.mutable_plaintext());
  host::SystemRandom().Fill(data_key);
  const StreamCipher cipher(data_key, std::exchange(*request.mutable_associated_data(), ""));
  const absl::StatusOr<v1::EncryptResponse> wrapped = Call(arguments, request);
  core::WipeBytes(data_key);
  RETURN_IF_ERROR(wrapped.status());

  ASSIGN_OR_RETURN(OutputFile output, CreateStreamOutput(arguments, Secrecy::kPublic));
  RETURN_IF_ERROR(output.Write(StreamHeader(wrapped->ciphertext())));
  Progress progress(arguments, "encrypted", input.size());
  ASSIGN_OR_RETURN(const std::uint64_t bytes, cipher.Encrypt(input, output, progress));
  return FinishStream(arguments, output, wrapped->version(), bytes);
}

absl::Status DecryptStream(const Arguments& arguments, v1::DecryptRequest request,
                           InputFile& input) {
  ASSIGN_OR_RETURN(OutputFile output, CreateStreamOutput(arguments, Secrecy::kSecret));
  ASSIGN_OR_RETURN(*request.mutable_ciphertext(), ReadStreamHeader(input));
  const std::string associated_data = std::exchange(*request.mutable_associated_data(), "");
  ASSIGN_OR_RETURN(v1::DecryptResponse unwrapped, Call(arguments, request));
  const core::MutableBytes data_key = core::AsMutableBytes(*unwrapped.mutable_plaintext());
  const StreamCipher cipher(data_key, associated_data);
  core::WipeBytes(data_key);

  Progress progress(arguments, "decrypted", input.size());
  progress.Advance(StreamHeader(request.ciphertext()).size());
  ASSIGN_OR_RETURN(const std::uint64_t bytes, cipher.Decrypt(input, output, progress));
  return FinishStream(arguments, output, unwrapped.version(), bytes);
}

absl::Status RewrapStream(const Arguments& arguments, v1::RewrapRequest request, InputFile& input) {
  constexpr std::size_t kCopyBytes = 1 << 20;
  ASSIGN_OR_RETURN(OutputFile output, CreateStreamOutput(arguments, Secrecy::kPublic));
  ASSIGN_OR_RETURN(*request.mutable_ciphertext(), ReadStreamHeader(input));
  request.clear_associated_data();  // That belongs to the chunks.
  ASSIGN_OR_RETURN(v1::RewrapResponse response, Call(arguments, request));
  for (std::string piece = StreamHeader(response.ciphertext()); !piece.empty();) {
    RETURN_IF_ERROR(output.Write(piece));
    ASSIGN_OR_RETURN(piece, input.Read(kCopyBytes));
  }
  RETURN_IF_ERROR(output.Commit());
  response.clear_ciphertext();
  return arguments.json() ? Report(arguments, response, "") : absl::OkStatus();
}

}  // namespace mortise::cli
