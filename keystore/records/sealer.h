// Sealing: AES-256-GCM under a key that serves one record only.
//
//   format (1) | generation (4, big-endian) | uid (16) | salt (32) | ciphertext | tag (16)
//
// HKDF-SHA256 derives the key from the secret and the salt, so the nonce can be zero and the secret
// never wears out. The associated data ties the record to its store and to its place there.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/ct/bytes.h"
#include "keystore/base/secure_memory.h"

namespace mortise::keystore {

// Random: a store's id, or a key's uid.
using Uid = core::ByteArray<16>;
Uid NewUid();
Uid UidOf(std::string_view bytes);  // There must be 16.
std::string ToHex(const Uid& uid);

struct RecordPlace {
  Uid uid;  // Zero, like an empty name, for what belongs to no key.
  std::string_view key_name;
  std::string_view record_name;
};

// Immutable, and safe to share between threads.
class Sealer {
 public:
  // `generation` tells a store's root keys apart.
  Sealer(const Uid& store_id, std::uint32_t generation, SecretBytes secret);

  const Uid& store_id() const { return store_id_; }
  std::uint32_t generation() const { return generation_; }
  core::ByteView secret() const { return secret_; }

  std::string Seal(const RecordPlace& place, core::ByteView plaintext) const;
  // Nothing, if the record was changed, or sealed for another place or under another secret.
  std::optional<SecretBytes> Open(const RecordPlace& place, std::string_view sealed) const;

  // What a record's header says, which only Open can vouch for. Zero if it is too short.
  static Uid ClaimedUid(std::string_view sealed);
  static std::uint32_t ClaimedGeneration(std::string_view sealed);

 private:
  std::string Header(const Uid& uid) const;
  std::string AssociatedData(const RecordPlace& place) const;

  Uid store_id_;
  std::uint32_t generation_;
  SecretBytes secret_;
};

// All that an unsealed store knows beyond its records.
struct RootKeys {
  // Under either root key.
  std::optional<SecretBytes> Open(const RecordPlace& place, std::string_view sealed) const;
  // 32 bytes for each purpose, which stay the same when the root key is rotated.
  SecretBytes Derive(std::string_view purpose) const;

  Sealer current;
  std::optional<Sealer> previous;  // Until a rotation has sealed every record anew.
  SecretBytes store_secret;
};

}  // namespace mortise::keystore
