// What a protector's secret turns into: a lock that can be shut without that secret.
//
// The store keeps each lock under the root key, so it can put a new root key under a passphrase
// that lies in a safe. The root key is first encrypted to the lock's public key, so whoever held an
// old root key cannot read a new one. That is then sealed under the lock's own key, so whoever can
// only write to the store cannot plant a root key of their choice.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "keystore/records/sealer.h"

namespace mortise::keystore {

// An X25519 public key, and then a key of 32 bytes.
SecretBytes LockOf(core::ByteView protector_secret);

// The lock's public key, which can open nothing.
core::ByteView PublicKeyOfLock(core::ByteView lock);

// The root key of `root`, for the protector of this name.
std::string ShutLock(core::ByteView lock, std::string_view protector, const Sealer& root);
// Whether ShutLock made `shut` with this lock. The root key stays encrypted.
bool IsShutWith(core::ByteView lock, std::string_view protector, const Uid& store_id,
                std::uint32_t generation, std::string_view shut);
// Nothing for another secret, protector, store or generation.
std::optional<Sealer> OpenLock(core::ByteView protector_secret, std::string_view protector,
                               const Uid& store_id, std::uint32_t generation,
                               std::string_view shut);

}  // namespace mortise::keystore
