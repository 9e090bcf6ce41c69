#include "keystore/algorithms/curve_keys.h"

#include <algorithm>

#include "core/encoding/key_format.h"
#include "core/host/system_random.h"
#include "keystore/algorithms/der_text.h"

namespace mortise::keystore {

std::optional<EcPair> EcPair::FromSecret(const CurveType& type, core::ByteView secret) {
  const auto key = core::EcPrivateKey::Decode(*type.curve, secret);
  if (!key) return std::nullopt;
  return EcPair{key, key->DerivePublicKey()};
}

std::optional<EcPair> EcPair::FromPoint(const CurveType& type, core::ByteView point) {
  const auto key = core::EcPublicKey::Decode(*type.curve, point);
  if (!key) return std::nullopt;
  return EcPair{std::nullopt, *key};
}

AlgorithmFacts CurveFacts(std::string name, Operations operations, int security_bits,
                          std::string_view (*kernel)()) {
  AlgorithmFacts facts;
  facts.name = std::move(name);
  facts.operations = operations;
  facts.security_bits = std::min(security_bits, 256);  // As the standards rate P-521.
  facts.default_hash = security_bits <= 128   ? core::HashId::kSha256
                       : security_bits <= 192 ? core::HashId::kSha384
                                              : core::HashId::kSha512;
  facts.kernel = kernel;
  return facts;
}

CurveType CurveType::Ec(const core::Curve& curve) {
  const std::string identifier =
      curve.oid.empty() ? "" : DerSequence(DerOid("1.2.840.10045.2.1") + DerOid(curve.oid));
  return {{std::string(curve.name), identifier}, curve.bytes, &curve};
}

SecretBytes CurveType::GenerateSecret() const {
  if (curve) {
    return ToSecretBytes(core::EcPrivateKey::Generate(*curve, host::SystemRandom()).secret());
  }
  SecretBytes secret(secret_bytes);
  host::SystemRandom().Fill(secret);
  return secret;
}

absl::Status CurveType::BadSecret() const {
  return Error(reason::kInvalidKey, "not a valid ", key_type.name, " private key: that is ",
               secret_bytes, " bytes", curve ? ", big-endian, above 0 and below the order" : "");
}

absl::Status CurveType::BadPoint() const {
  std::string form = Concat(secret_bytes, " bytes");
  if (curve) {
    form = Concat(curve->point_bytes(), " bytes that start with ",
                  curve->form == core::CurveForm::kMontgomery ? "06" : "04 (or compressed)");
  }
  return Error(reason::kInvalidKey, "not a valid ", key_type.name, " public key: that is ", form,
               ", and a point of the curve that has the right order");
}

std::string CurveType::Jwk(core::ByteView point) const {
  if (!curve) {
    return Concat(R"({"crv":")", key_type.name, R"(","kty":"OKP","x":")", Base64Url(point),
                  R"("})");
  }
  constexpr const char* kJoseCurves[][2] = {
      {"p256", "P-256"}, {"p384", "P-384"}, {"p521", "P-521"}, {"secp256k1", "secp256k1"}};
  for (const auto& [ours, theirs] : kJoseCurves) {
    if (curve->name != ours) continue;
    return Concat(R"({"crv":")", theirs, R"(","kty":"EC","x":")",
                  Base64Url(point.subspan(1, curve->bytes)), R"(","y":")",
                  Base64Url(point.last(curve->bytes)), R"("})");
  }
  return "";
}

// RFC 5915's ECPrivateKey, whose curve PKCS#8 names already; or RFC 8410's OCTET STRING.
SecretBytes CurveType::PrivateKeyField(core::ByteView secret, core::ByteView point) const {
  SecretBytes buffer(secret.size() + point.size() + 5 * kLongestDerHeader);
  core::DerWriter der(buffer);
  if (curve) {
    der.Sequence([&] {
      der.WriteSmallUnsigned(1);
      der.Write(core::DerTag::kOctetString, secret);
      der.Nest(core::ConstructedTag(1), [&] { der.WriteBitString(point); });
    });
  } else {
    der.Write(core::DerTag::kOctetString, secret);
  }
  buffer.resize(der.Finish().value().size());
  return buffer;
}

CurveAlgorithm::CurveAlgorithm(AlgorithmFacts facts, CurveType type)
    : Algorithm(std::move(facts)), type_(std::move(type)) {
  key_type = type_.key_type;
  max_secret_bytes = 3 * type_.secret_bytes + 64;  // A scalar, two coordinates and PKCS#8's frame.
}

NewMaterial CurveAlgorithm::ImportSecret(core::ByteView secret) const {
  // A short scalar may be right inside DER, but on its own it is likelier to have been cut.
  if (secret.size() < type_.secret_bytes) return type_.BadSecret();
  if (auto key = Decode(secret, /*is_point=*/false)) return key;
  return type_.BadSecret();
}

NewMaterial CurveAlgorithm::ImportPublic(core::ByteView public_key) const {
  if (auto key = Decode(public_key, /*is_point=*/true)) return key;
  return type_.BadPoint();
}

NewMaterial CurveAlgorithm::ImportParts(const core::KeyParts& parts) const {
  if (!parts.is_private()) return ImportPublic(parts.point);
  const core::ByteView secret =
      type_.curve ? parts.secret : core::DerReader(parts.secret).Read(core::DerTag::kOctetString);
  std::unique_ptr<const KeyPair> key = Decode(secret, /*is_point=*/false);
  if (!key) return type_.BadSecret();
  if (parts.point.empty()) return key;
  const std::unique_ptr<const KeyPair> claimed = Decode(parts.point, /*is_point=*/true);
  if (claimed && claimed->PublicPart() == key->PublicPart()) return key;
  return Error(reason::kInvalidKey, "the key's public half does not belong to its private half");
}

NewMaterial CurveAlgorithm::DoGenerate(const Cancelled& /*cancelled*/) const {
  return ImportSecret(type_.GenerateSecret());
}

}  // namespace mortise::keystore
