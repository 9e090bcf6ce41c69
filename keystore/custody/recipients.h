// The public keys to which a backup's file key or a share is encrypted, and the private keys that
// get it back.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "keystore/algorithms/algorithm.h"
#include "keystore/custody/header.pb.h"

namespace mortise::keystore {

using Recipients = std::vector<std::unique_ptr<const KeyMaterial>>;

// Public keys or certificates: several as PEM, or one as DER.
absl::StatusOr<Recipients> ParseRecipients(std::string_view file);
// From the file that the setting backup.recipients names.
absl::StatusOr<Recipients> ReadNamedRecipients(const std::string& path);
bool IncludesAll(const Recipients& allowed, const Recipients& wanted);
// A file's content, as PEM or DER.
NewMaterial ParsePrivateKey(std::string_view file);

// What is encrypted for one purpose opens for no other.
absl::StatusOr<stored::BackupHeader::Recipient> EncryptToRecipient(const KeyMaterial& key,
                                                                   std::string_view purpose,
                                                                   core::ByteView secret);
std::optional<SecretBytes> DecryptAsRecipient(const KeyMaterial& key, std::string_view purpose,
                                              const stored::BackupHeader::Recipient& encrypted);

absl::Status AddRecipients(const Recipients& recipients, core::ByteView file_key,
                           stored::BackupHeader& header);
// `private_key` is a file's content, as PEM or DER.
absl::StatusOr<SecretBytes> FileKeyFor(std::string_view private_key,
                                       const stored::BackupHeader& header);

}  // namespace mortise::keystore
