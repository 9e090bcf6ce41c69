// What kind of key pair an algorithm takes. ecdsa-p256, ecdh-p256 and hpke-p256 take the same.
#pragma once

#include <cstddef>
#include <string>

#include "core/curve/curve.h"
#include "core/encoding/key_format.h"
#include "keystore/base/status.h"

namespace mortise::keystore {

struct KeyType {
  core::KeyKind kind;
  const core::Curve* curve = nullptr;  // Of kEc.
  std::size_t rsa_bits = 0;            // Of kRsa.

  static KeyType Ec(const core::Curve& curve) { return {core::KeyKind::kEc, &curve}; }
  static KeyType Rsa(std::size_t bits) { return {core::KeyKind::kRsa, nullptr, bits}; }

  bool operator==(const KeyType& other) const {
    return kind == other.kind && curve == other.curve && rsa_bits == other.rsa_bits;
  }
  bool operator!=(const KeyType& other) const { return !(*this == other); }

  // Whether a standard names it, so that it has a PKCS#8 and a SubjectPublicKeyInfo.
  bool has_der() const { return curve == nullptr || !curve->oid.empty(); }
  // Such as "p384", "Ed25519" or "RSA-2048".
  std::string Name() const;
  // Of a private key on the curve, and of an agreed secret.
  std::size_t secret_bytes() const;
  // The error for bytes that are not a public key on the curve.
  absl::Status BadPoint() const;
};

}  // namespace mortise::keystore
