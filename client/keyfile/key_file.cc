#include "client/keyfile/key_file.h"

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "client/keyfile/forms.h"
#include "common/text.h"
#include "mortise/v1/keys.pb.h"

namespace mortise::client {
namespace keyfile {

absl::Status Unsupported(absl::string_view what, absl::string_view kind) {
  return Invalid(what, " \"", absl::CHexEscape(kind.substr(0, 64)), "\" is not supported");
}

absl::Status WrongPassword() {
  return Invalid("the password does not open the file, or the file is damaged");
}

absl::StatusOr<SecretString> AskPassword(const KeyFileOptions& options) {
  if (!options.password) {
    return Invalid("the file is encrypted: give its password with --password-file");
  }
  ASSIGN_OR_RETURN(std::string password, options.password());
  SecretString copy(password);
  OPENSSL_cleanse(password.data(), password.size());
  return copy;
}

namespace {

absl::StatusOr<Material> FromDer(Der der) {
  if (!der.ok()) return der.status();
  return Material{*std::move(der), false, ""};
}

Material Bare(absl::string_view bytes) { return {SecretString(bytes), true, ""}; }

// The length that the algorithm's name suggests. It only helps to tell a file's spelling; which
// lengths are right is for the daemon to say.
std::size_t UsualKeyBytes(absl::string_view algorithm) {
  for (const std::size_t bits : {128, 192, 384, 512}) {
    if (absl::StrContains(algorithm, absl::StrCat(bits))) return bits / 8;
  }
  return 32;
}

bool IsCommonKeySize(std::size_t size) {
  return size == 16 || size == 24 || size == 32 || size == 48 || size == 64;
}

// Text, which might spell a key or be one.
absl::StatusOr<Material> ReadBareText(absl::string_view contents, absl::string_view text,
                                      absl::string_view algorithm, const KeyFileOptions& options) {
  // Hex is usually valid base64 too, but a key's base64 is almost never valid hex.
  const std::optional<SecretString> hex = DecodeHex(text);
  const std::optional<SecretString> decoded = hex ? hex : DecodeBase64(text);
  if (decoded && IsDer(*decoded)) return FromDer(ReadDer(*decoded, options));

  const std::size_t usual = UsualKeyBytes(algorithm);
  const bool common = decoded && IsCommonKeySize(decoded->size());
  const absl::string_view line = absl::StripAsciiWhitespace(text);
  if (contents.size() == usual && !common) return Bare(contents);
  // Many a password is valid base64, and hex with a digit missing always is.
  const bool spelt = hex || (decoded && absl::EndsWith(line, "=")) ||
                     (common && decoded->size() >= usual && !DecodeHex(absl::StrCat(line, "0")));
  if (spelt && line.size() != usual && contents.size() != usual) return Bare(*decoded);
  if (!decoded) {
    return Invalid("the file is text, but not PEM, a JWK, an OpenSSH key, hex or base64. If its ",
                   contents.size(), " bytes are themselves the key, add --encoding raw");
  }
  const char* spelling = hex ? "hex" : "base64";
  return Invalid("the file is ambiguous: it could be ", contents.size(), " raw bytes, or ",
                 decoded->size(), " bytes in ", spelling, ". Add --encoding raw or --encoding ",
                 spelling);
}

absl::StatusOr<Material> ReadAs(BareKeyEncoding encoding, absl::string_view contents) {
  if (encoding == BareKeyEncoding::kRaw) return Bare(contents);
  const bool hex = encoding == BareKeyEncoding::kHex;
  std::optional<SecretString> bytes = AsCleanText(contents);
  if (bytes) bytes = hex ? DecodeHex(*bytes) : DecodeBase64(*bytes);
  if (!bytes) return Invalid("the file is not valid ", hex ? "hex" : "base64");
  return Bare(*bytes);
}

absl::StatusOr<Material> Detect(absl::string_view contents, absl::string_view algorithm,
                                const KeyFileOptions& options) {
  const std::optional<SecretString> text = AsCleanText(contents);
  if (!text) return IsDer(contents) ? FromDer(ReadDer(contents, options)) : Bare(contents);

  if (absl::StrContains(*text, "-----BEGIN PGP")) return Unsupported("the format", "OpenPGP");
  if (absl::StrContains(*text, "PuTTY-User-Key-File")) {
    return Invalid("PuTTY's format is not supported: export an OpenSSH key from PuTTYgen");
  }
  const absl::string_view whole = *text;
  const absl::string_view json = absl::ClippedSubstr(whole, whole.find('{'));
  if (absl::StrContains(json, "\"kty\"") ||
      (json.size() == whole.size() && absl::StrContains(json, "\":"))) {
    return ReadJwk(json.substr(0, json.rfind('}') + 1));  // Text may stand around it.
  }
  if (absl::StrContains(*text, "-----BEGIN ")) return FromDer(ReadPem(*text, options));
  if (IsOpenSshPublic(*text)) return FromDer(ReadOpenSshPublic(*text));
  // Random bytes may lack control characters, but are hardly ever UTF-8.
  if (!common::IsUtf8(*text)) return Bare(contents);
  return ReadBareText(contents, *text, algorithm, options);
}

}  // namespace
}  // namespace keyfile

absl::Status ReadKeyFile(std::string_view contents, const KeyFileOptions& options,
                         v1::ImportKeyRequest* request) {
  using keyfile::Invalid;
  if (contents.empty()) return Invalid("the key file is empty");
  if (contents.size() > kMaxKeyFileBytes) {
    return Invalid("the file is over ", kMaxKeyFileBytes >> 10, " KiB, too large for a key");
  }
  const absl::string_view bytes(contents.data(), contents.size());
  const absl::StatusOr<keyfile::Material> material =
      options.encoding == BareKeyEncoding::kDetect
          ? keyfile::Detect(bytes, request->algorithm(), options)
          : keyfile::ReadAs(options.encoding, bytes);
  if (!material.ok()) return material.status();

  // A new version has its key's algorithm.
  if (request->algorithm().empty() && !request->as_new_version()) {
    if (material->bare && material->algorithm.empty()) {
      return Invalid("the file does not say what kind of key it is. If it holds a bare key, add ",
                     "--algorithm, such as --algorithm aes256-gcm");
    }
    request->set_algorithm(material->algorithm);
  }
  std::string* field = !material->bare              ? request->mutable_encoded()
                       : options.bare_key_is_public ? request->mutable_raw_public()
                                                    : request->mutable_raw_secret();
  *field = material->bytes;
  return absl::OkStatus();
}

}  // namespace mortise::client
