#include "keystore/services/backup/recipients.h"

#include <algorithm>
#include <utility>

#include "core/ct/secret.h"
#include "core/encoding/pem.h"
#include "keystore/algorithms/key_type.h"
#include "keystore/base/checks.h"
#include "keystore/base/limits.h"
#include "keystore/base/reasons.h"
#include "mortise/v1/crypto.pb.h"
#include "mortise/v1/keys.pb.h"

namespace mortise::keystore {
namespace {

constexpr std::size_t kMaxRecipients = 16;
constexpr char kFileKeyLabel[] = "mortise backup";

// As a key of the algorithm that encrypts to its type.
NewMaterial ReadBackupKey(std::string_view encoded) {
  v1::ImportKeyRequest request;
  request.set_encoded(std::string(encoded));
  ASSIGN_OR_RETURN(const auto as_given, ImportMaterial(request, nullptr));
  const KeyType& type = *as_given->algorithm().key_type();
  for (const char* name :
       {"hpke-x25519", "hpke-p256", "rsa-decrypt-2048", "rsa-decrypt-3072", "rsa-decrypt-4096"}) {
    const absl::StatusOr<const Algorithm*> algorithm = FindAlgorithm(name);
    if (algorithm.ok() && *(*algorithm)->key_type() == type) {
      return ImportMaterial(request, *algorithm);
    }
  }
  return Error(reason::kUnsupportedKey, "a backup's key must be X25519, P-256 or RSA, not ",
               type.Name());
}

// Each piece ends with one block.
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

std::string PublicDerOf(const KeyMaterial& key) {
  v1::GetPublicKeyResponse response;
  core::Require(key.GetPublicKey(&response).ok());
  return response.der();
}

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

bool IncludesAll(const Recipients& allowed, const Recipients& wanted) {
  return std::all_of(wanted.begin(), wanted.end(), [&](const auto& key) {
    return std::any_of(allowed.begin(), allowed.end(),
                       [&](const auto& other) { return PublicDerOf(*other) == PublicDerOf(*key); });
  });
}

absl::Status AddRecipients(const Recipients& recipients, core::ByteView file_key,
                           stored::BackupHeader& header) {
  v1::EncryptRequest request;
  request.set_format(v1::CIPHERTEXT_FORMAT_RAW);
  request.set_associated_data(kFileKeyLabel);
  request.set_plaintext(file_key.data(), file_key.size());
  absl::Status status;
  for (const auto& key : recipients) {
    v1::EncryptResponse response;
    status.Update(key->Encrypt(request, 0, &response));
    stored::BackupHeader::Recipient& recipient = *header.add_recipients();
    recipient.set_algorithm(key->algorithm().name);
    recipient.set_ciphertext(response.ciphertext());
  }
  core::WipeBytes(core::AsMutableBytes(*request.mutable_plaintext()));
  return status;
}

absl::StatusOr<SecretBytes> FileKeyFor(std::string_view private_key,
                                       const stored::BackupHeader& header) {
  ASSIGN_OR_RETURN(const auto key, ReadBackupKey(private_key));
  if (key->public_only()) {
    return Error(reason::kInvalidKey, "this is a public key: a restore needs the private one");
  }
  v1::DecryptRequest request;
  request.set_format(v1::CIPHERTEXT_FORMAT_RAW);
  request.set_associated_data(kFileKeyLabel);
  for (const stored::BackupHeader::Recipient& recipient : header.recipients()) {
    if (recipient.algorithm() != key->algorithm().name) continue;
    request.set_ciphertext(recipient.ciphertext());
    v1::DecryptResponse response;
    if (!key->Decrypt(request, &response).ok()) continue;
    SecretBytes file_key = ToSecretBytes(core::AsBytes(response.plaintext()));
    core::WipeBytes(core::AsMutableBytes(*response.mutable_plaintext()));
    return file_key;
  }
  return Error(reason::kWrongSecret,
               "the backup was not made for this private key, or its header has been altered");
}

}  // namespace mortise::keystore
