#include "keystore/records/identity.h"

#include "absl/strings/escaping.h"
#include "core/scheme/eddsa.h"
#include "keystore/base/bytes.h"

namespace mortise::keystore {
namespace {

core::EddsaPrivateKey<core::Ed25519> IdentityKey(const RootKeys& keys) {
  return *core::EddsaPrivateKey<core::Ed25519>::Decode(keys.Derive("identity"));
}

}  // namespace

std::string IdentityOf(const RootKeys& keys) {
  return std::string(core::AsText(IdentityKey(keys).public_key().encoded()));
}

std::string FingerprintOf(std::string_view identity) {
  return absl::BytesToHexString(DigestOf(identity));
}

std::string SignAsStore(const RootKeys& keys, core::ByteView message) {
  std::string signature(kIdentitySignatureBytes, '\0');
  IdentityKey(keys).Sign(message, core::AsMutableBytes(signature));
  return signature;
}

bool IsSignedBy(std::string_view identity, core::ByteView message, std::string_view signature) {
  const auto key = core::EddsaPublicKey<core::Ed25519>::Decode(core::AsBytes(identity));
  return key && key->Verify(message, core::AsBytes(signature));
}

}  // namespace mortise::keystore
