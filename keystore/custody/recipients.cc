#include "keystore/custody/recipients.h"

#include <algorithm>
#include <utility>

#include "core/encoding/pem.h"
#include "keystore/algorithms/encoded_key.h"
#include "keystore/algorithms/wrapping.h"
#include "keystore/base/checks.h"
#include "keystore/base/limits.h"
#include "keystore/base/reasons.h"
#include "keystore/storage/files.h"

namespace mortise::keystore {
namespace {

constexpr std::size_t kMaxRecipients = 16;
constexpr std::string_view kFileKeyPurpose = "mortise backup";

CipherOptions OptionsForPurpose(std::string_view purpose) {
  CipherOptions options;
  options.associated_data = core::AsBytes(purpose);
  return options;
}

// Reads a key, and gives it the encryption algorithm that suits its type.
NewMaterial ReadBackupKey(std::string_view encoded) {
  ASSIGN_OR_RETURN(const auto as_given, ImportEncoded(encoded, nullptr));
  const std::string& type = as_given->algorithm().key_type->name;
  for (const Algorithm* row : AlgorithmsTaking(type)) {
    if (row->wrap_mechanism != WrapMechanism::kNone) {
      return ImportEncoded(encoded, row);
    }
  }
  return Error(reason::kUnsupportedKey,
               "a recipient's key must be X-Wing, ML-KEM, X25519, P-256 or RSA, not ", type);
}

// Splits the file after each PEM block. A file without any, such as DER, is one piece.
absl::StatusOr<std::vector<std::string_view>> SplitPemKeys(std::string_view file) {
  std::vector<std::string_view> pieces;
  for (std::string_view rest = file;;) {
    const std::string_view before = rest;
    core::PemBlock block;
    const core::DecodeError error = core::ReadPemBlock(rest, block);
    if (error == core::DecodeError::kNoPemBlock) break;
    if (error != core::DecodeError::kNone) {
      return Error(reason::kInvalidKey, "recipient ", pieces.size() + 1, " has no END line");
    }
    if (block.HasLabel("EC PARAMETERS")) continue;
    pieces.push_back(before.substr(0, before.size() - rest.size()));
  }
  if (pieces.empty()) pieces.push_back(file);
  return pieces;
}

std::string PublicDerOf(const KeyMaterial& key) { return key.PublicKey().value().der; }

}  // namespace

absl::StatusOr<Recipients> ParseRecipients(std::string_view file) {
  RETURN_IF_ERROR(CheckSize("a file of recipients", file.size(), kMaxKeyFileSize));
  ASSIGN_OR_RETURN(const std::vector<std::string_view> pieces, SplitPemKeys(file));
  if (pieces.size() > kMaxRecipients) {
    return Error(reason::kLimitExceeded, "a backup has at most ", kMaxRecipients, " recipients");
  }
  Recipients recipients;
  for (const std::string_view piece : pieces) {
    ASSIGN_OR_RETURN(auto key, ReadBackupKey(piece));
    if (!key->public_only()) {
      return Error(reason::kInvalidKey, "recipient ", recipients.size() + 1,
                   " is a private key: keep that offline, and give only its public half");
    }
    recipients.push_back(std::move(key));
  }
  return recipients;
}

absl::StatusOr<Recipients> ReadNamedRecipients(const std::string& path) {
  const absl::StatusOr<SecretBytes> file = ReadWholeFile(path, kMaxKeyFileSize);
  absl::StatusOr<Recipients> recipients =
      file.ok() ? ParseRecipients(core::AsText(*file)) : file.status();
  if (recipients.ok()) return recipients;
  return Error(reason::kNoRecipients, "backup.recipients, ", QuotePath(path),
               ", is unusable: ", recipients.status().message());
}

bool IncludesAll(const Recipients& allowed, const Recipients& wanted) {
  return std::all_of(wanted.begin(), wanted.end(), [&](const auto& key) {
    return std::any_of(allowed.begin(), allowed.end(),
                       [&](const auto& other) { return PublicDerOf(*other) == PublicDerOf(*key); });
  });
}

NewMaterial ParsePrivateKey(std::string_view file) {
  ASSIGN_OR_RETURN(auto key, ReadBackupKey(file));
  if (!key->public_only()) return key;
  return Error(reason::kInvalidKey, "this is a public key: it takes the private one");
}

absl::StatusOr<stored::BackupHeader::Recipient> EncryptToRecipient(const KeyMaterial& key,
                                                                   std::string_view purpose,
                                                                   core::ByteView secret) {
  stored::BackupHeader::Recipient encrypted;
  encrypted.set_algorithm(key.algorithm().name);
  ASSIGN_OR_RETURN(*encrypted.mutable_ciphertext(),
                   SealSecret(key, OptionsForPurpose(purpose), secret));
  return encrypted;
}

std::optional<SecretBytes> DecryptAsRecipient(const KeyMaterial& key, std::string_view purpose,
                                              const stored::BackupHeader::Recipient& encrypted) {
  if (encrypted.algorithm() != key.algorithm().name) return std::nullopt;
  return OpenSecret(key, OptionsForPurpose(purpose), core::AsBytes(encrypted.ciphertext()));
}

absl::Status AddRecipients(const Recipients& recipients, core::ByteView file_key,
                           stored::BackupHeader& header) {
  for (const auto& key : recipients) {
    ASSIGN_OR_RETURN(*header.add_recipients(), EncryptToRecipient(*key, kFileKeyPurpose, file_key));
  }
  return absl::OkStatus();
}

absl::StatusOr<SecretBytes> FileKeyFor(std::string_view private_key,
                                       const stored::BackupHeader& header) {
  ASSIGN_OR_RETURN(const auto key, ParsePrivateKey(private_key));
  for (const stored::BackupHeader::Recipient& recipient : header.recipients()) {
    auto file_key = DecryptAsRecipient(*key, kFileKeyPurpose, recipient);
    if (file_key) return *std::move(file_key);
  }
  return Error(reason::kWrongSecret,
               "the backup was not made for this private key, or its header has been altered");
}

}  // namespace mortise::keystore
