#include "client/cli/mpin_options.h"

#include "absl/strings/str_cat.h"
#include "client/command/json.h"

namespace mortise::cli {

Parameter RealmParameter() { return Required(Text("REALM", "KEY", "The realm's key")); }

Parameter RealmVersionParameter() {
  return Number("--version", "This version of the realm, not the primary");
}

v1::KeyRef RealmOf(const Arguments& arguments) {
  v1::KeyRef realm;
  realm.set_name(arguments.Text("REALM", arguments.Text("--realm")));
  realm.set_version(arguments.Number("--version"));
  return realm;
}

Parameters IdentityParameters() {
  return {Required(Text("IDENTITY", "TEXT", "Whose it is, byte for byte: letter case matters")),
          Flag("--hex", "IDENTITY is in hexadecimal")};
}

absl::StatusOr<std::string> IdentityOf(const Arguments& arguments) {
  const Encoding encoding = arguments.Has("--hex") ? Encoding::kHex : Encoding::kBinary;
  if (auto identity = Decode(arguments.Text("IDENTITY"), encoding)) return *std::move(identity);
  return absl::InvalidArgumentError("with --hex, IDENTITY must be pairs of hexadecimal digits");
}

absl::StatusOr<client::mpin::Secret> ReadMPinFile(const std::string& path,
                                                  client::mpin::Kind kind) {
  ASSIGN_OR_RETURN(std::string text, ReadFile(path, client::mpin::kMaxFileBytes));
  absl::StatusOr<client::mpin::Secret> secret = client::mpin::Secret::Parse(text, kind);
  core::WipeBytes(core::AsMutableBytes(text));
  if (secret.ok()) return secret;
  return absl::Status(secret.status().code(), absl::StrCat(path, ": ", secret.status().message()));
}

absl::StatusOr<client::mpin::Shares> ReadShares(const Arguments& arguments, const std::string& name,
                                                client::mpin::Kind kind) {
  client::mpin::Shares shares;
  for (const std::string& path : arguments.All(name)) {
    ASSIGN_OR_RETURN(shares.emplace_back(), ReadMPinFile(path, kind));
  }
  return shares;
}

absl::Status WriteMPinFile(const Arguments& arguments, const client::mpin::Secret& secret,
                           OutputFile& file) {
  std::string text = secret.Format();
  const absl::Status written = file.Write(text);
  core::WipeBytes(core::AsMutableBytes(text));
  RETURN_IF_ERROR(written);
  RETURN_IF_ERROR(file.Commit());
  const std::string path = arguments.Text("--out");
  if (path == "-") return absl::OkStatus();
  const std::string kind(client::mpin::NameOf(secret.kind));
  Print(arguments.json()
            ? JsonLine({{"kind", kind}, {"curve", secret.curve->name}, {"file", Printable(path)}})
            : Printable("wrote the " + kind + " to " + path));
  return absl::OkStatus();
}

}  // namespace mortise::cli
