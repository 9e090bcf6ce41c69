// A public key in the forms that other software reads.
#include "core/hash/sha2.h"
#include "core/host/system_random.h"
#include "keystore/algorithms/algorithm.h"
#include "keystore/algorithms/der_text.h"

namespace mortise::keystore {

std::string PublicKeyForms::pem() const { return der.empty() ? "" : Pem("PUBLIC KEY", der); }

absl::StatusOr<PublicKeyForms> KeyMaterial::PublicKey() const {
  const KeyPair* pair = AsPair();
  if (pair == nullptr) {
    return Error(reason::kWrongAlgorithm, "a key of algorithm ", algorithm_.name,
                 " is all secret: it has no public key");
  }
  PublicKeyForms forms{pair->RawPublicKey(), "", pair->Jwk()};
  if (algorithm_.has_der()) {
    forms.der = DerSequence(algorithm_.key_type->identifier + DerBitString(pair->PublicPart()));
  }
  return forms;
}

std::string KeyMaterial::NewVersionId() const {
  core::ByteArray<core::Sha256::kDigestBytes> id;
  if (const KeyPair* pair = AsPair()) {
    const std::string jwk = pair->Jwk();
    core::Digest(core::Sha256::kId, core::AsBytes(jwk.empty() ? pair->PublicPart() : jwk), id);
  } else {
    // Not a hash of the secret, against which guesses at a weak one could be tested.
    host::SystemRandom().Fill(id);
  }
  return Base64Url(id);
}

}  // namespace mortise::keystore
