#include "client/cli/prompt.h"

#include <fcntl.h>
#include <openssl/evp.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include "absl/strings/ascii.h"
#include "client/cli/files.h"
#include "client/command/text.h"
#include "common/text.h"
#include "core/ct/secret.h"
#include "core/host/status_macros.h"

namespace mortise::cli {
namespace {

constexpr std::size_t kMaxPasswordBytes = 1024;

bool HasTerminal() {
  const int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC);
  if (terminal >= 0) close(terminal);
  return terminal >= 0;
}

}  // namespace

absl::StatusOr<std::string> ReadPassword(const Arguments& arguments, const std::string& file_option,
                                         const std::string& prompt) {
  if (arguments.Has(file_option)) {
    ASSIGN_OR_RETURN(std::string contents,
                     ReadFile(arguments.Text(file_option), kMaxPasswordBytes));
    return common::PassphraseInFile(std::move(contents));
  }
  if (!HasTerminal()) {
    return absl::InvalidArgumentError("there is no terminal to ask at: give " + file_option);
  }
  // OpenSSL's prompt turns the echo back on whatever signal interrupts it.
  core::Secret<std::array<char, kMaxPasswordBytes + 1>> typed;
  if (EVP_read_pw_string(typed.data(), kMaxPasswordBytes, Printable(prompt).c_str(), 0) != 0) {
    return absl::CancelledError("nothing was typed at the prompt");
  }
  return std::string(typed.data());
}

Parameters PassphraseParameters() {
  return {Flag("--passphrase", "Ask for a passphrase at the terminal"),
          Path("--passphrase-file", "Take its first line as the passphrase")};
}

bool HasPassphrase(const Arguments& arguments) {
  return arguments.Has("--passphrase") || arguments.Has("--passphrase-file");
}

absl::StatusOr<std::string> ReadNewPassphrase(const Arguments& arguments) {
  const std::string option = "--passphrase-file";
  ASSIGN_OR_RETURN(std::string first, ReadPassword(arguments, option, "New passphrase: "));
  if (arguments.Has(option)) return first;
  ASSIGN_OR_RETURN(const std::string second, ReadPassword(arguments, option, "Once more: "));
  if (first == second) return first;
  return absl::InvalidArgumentError("the two passphrases differ; nothing was done");
}

Parameter YesFlag() { return Flag("--yes", "Do not ask for confirmation"); }

absl::Status Confirm(const Arguments& arguments, const std::string& action) {
  if (arguments.Has("--yes")) return absl::OkStatus();
  if (isatty(STDIN_FILENO) == 0) {
    return absl::InvalidArgumentError("this would " + action + ": give --yes to confirm");
  }
  std::fprintf(stderr, "This will %s. Go on? [y/N] ", Printable(action).c_str());
  char line[64] = "";
  const std::string answer = absl::AsciiStrToLower(
      absl::StripAsciiWhitespace(std::fgets(line, sizeof line, stdin) != nullptr ? line : ""));
  if (answer == "y" || answer == "yes") return absl::OkStatus();
  return absl::CancelledError("not confirmed; nothing was changed");
}

}  // namespace mortise::cli
