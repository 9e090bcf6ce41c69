#include "keystore/services/certificates/signed_forms.h"

#include "core/host/system_random.h"
#include "keystore/algorithms/der_text.h"
#include "keystore/base/bytes.h"

namespace mortise::keystore {
namespace {

using core::DerTag;

std::string DerSmallInteger(char value) { return Der(DerTag::kInteger, {&value, 1}); }
std::string DerTrue() { return Der(DerTag::kBoolean, "\xff"); }

// RFC 5280 has two-digit years until 2049.
std::string DerTime(absl::Time time) {
  const std::string text = absl::FormatTime("%Y%m%d%H%M%SZ", time, absl::UTCTimeZone());
  return text < "2050" ? Der(DerTag::kUtcTime, text.substr(2))
                       : Der(DerTag::kGeneralizedTime, text);
}

std::string DerExtension(std::string_view oid, bool critical, const std::string& value) {
  return DerSequence(DerOid(oid) + (critical ? DerTrue() : "") + Der(DerTag::kOctetString, value));
}

std::string AltNamesExtension(const SubjectNames& names) {
  if (names.alt_names.empty()) return "";
  return DerExtension("2.5.29.17", /*critical=*/!names.has_subject(), DerSequence(names.alt_names));
}

std::string SelfSignedExtensions(const std::string& public_key, bool is_ca) {
  // A count of unused bits, and then digitalSignature; for a CA also keyCertSign and cRLSign.
  const std::string usage = Der(DerTag::kBitString, is_ca ? "\x01\x86" : "\x07\x80");
  const std::string id = DigestOf(public_key).substr(0, 20);  // Its first 160 bits.
  return DerExtension("2.5.29.19", true, DerSequence(is_ca ? DerTrue() : "")) +
         DerExtension("2.5.29.15", true, usage) +
         DerExtension("2.5.29.14", false, Der(DerTag::kOctetString, id)) +
         DerExtension("2.5.29.35", false, DerSequence(Der(core::PrimitiveTag(0), id)));
}

std::string RandomSerial() {
  std::string serial(16, '\0');
  host::SystemRandom().Fill(core::AsMutableBytes(serial));
  serial[0] = static_cast<char>((serial[0] & 0x3f) | 0x40);  // Positive, and of full length.
  return Der(DerTag::kInteger, serial);
}

absl::StatusOr<std::string> PublicKeyInfoOf(const KeyMaterial& key) {
  ASSIGN_OR_RETURN(const PublicKeyForms forms, key.PublicKey());
  if (!forms.der.empty()) return forms.der;
  return Error(reason::kWrongAlgorithm, "X.509 has no name for ", key.algorithm().name,
               ": use a key such as ecdsa-p256 or ed25519");
}

// A request, a certificate and a CRL are each their fields, the signature's name and the signature.
absl::StatusOr<std::string> SignForm(const KeyMaterial& key, const std::string& fields) {
  ASSIGN_OR_RETURN(const Signer* signer, key.As<Signer>());
  const std::string to_be_signed = DerSequence(fields);
  std::string signature;
  RETURN_IF_ERROR(
      signer->Sign(key.algorithm().x509_options, {core::AsBytes(to_be_signed)}, signature));
  return DerSequence(to_be_signed + key.algorithm().x509_identifier + DerBitString(signature));
}

}  // namespace

absl::StatusOr<std::string> MakeCsr(const KeyMaterial& key, const SubjectNames& names) {
  ASSIGN_OR_RETURN(const std::string public_key, PublicKeyInfoOf(key));
  std::string attributes;
  if (!names.alt_names.empty()) {
    constexpr std::string_view kExtensionRequest = "1.2.840.113549.1.9.14";
    attributes = DerSequence(DerOid(kExtensionRequest) +
                             Der(DerTag::kSet, DerSequence(AltNamesExtension(names))));
  }
  return SignForm(key, DerSmallInteger(0) + names.subject + public_key +
                           Der(core::ConstructedTag(0), attributes));
}

absl::StatusOr<std::string> MakeSelfSigned(const KeyMaterial& key, const SubjectNames& names,
                                           absl::Time not_before, absl::Time not_after,
                                           bool is_ca) {
  ASSIGN_OR_RETURN(const std::string public_key, PublicKeyInfoOf(key));
  const std::string version = Der(core::ConstructedTag(0), DerSmallInteger(2));
  const std::string validity = DerSequence(DerTime(not_before) + DerTime(not_after));
  const std::string extensions = SelfSignedExtensions(public_key, is_ca) + AltNamesExtension(names);
  return SignForm(key, Concat(version, RandomSerial(), key.algorithm().x509_identifier,
                              names.subject, validity, names.subject, public_key,
                              Der(core::ConstructedTag(3), DerSequence(extensions))));
}

}  // namespace mortise::keystore
