// The table of algorithms, and the material of one key version. Nothing here knows of key names,
// policy or storage: those are the key store's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/ct/bytes.h"
#include "core/hash/hash_id.h"
#include "keystore/algorithms/group.h"
#include "keystore/base/secure_memory.h"
#include "keystore/base/status.h"

namespace mortise::core {
struct KeyParts;
}

namespace mortise::v1 {
class AgreeRequest;
class AgreeResponse;
class Algorithm;
class DecryptRequest;
class DecryptResponse;
class EncryptRequest;
class EncryptResponse;
class GetPublicKeyResponse;
class ImportKeyRequest;
class MacRequest;
class MacResponse;
class PublicKey;
class SignRequest;
class SignResponse;
class VerifyMacRequest;
class VerifyRequest;
}  // namespace mortise::v1

namespace mortise::keystore {

// A set of Operation bits.
using Operations = std::uint32_t;

enum Operation : Operations {
  kSign = 1 << 0,
  kVerify = 1 << 1,
  kAgree = 1 << 2,
  kEncrypt = 1 << 3,
  kDecrypt = 1 << 4,
  kMac = 1 << 5,
  kVerifyMac = 1 << 6,
  kIssue = 1 << 16,  // These two are an M-Pin realm's.
  kAuthenticate = 1 << 17,
};

// As access rules name it, such as "verify-mac".
std::string_view OperationName(Operation operation);

// The optional fields of requests. An algorithm refuses those outside its own set.
using Fields = std::uint32_t;

enum Field : Fields {
  kDigestField = 1 << 0,
  kHashField = 1 << 1,
  kEcdsaEncodingField = 1 << 2,
  kRsaPaddingField = 1 << 3,
  kDeterministicField = 1 << 4,
  kAssociatedDataField = 1 << 5,
  kNonceField = 1 << 6,
  kInfoField = 1 << 7,
};

struct KeyType;
class KeyMaterial;
using NewMaterial = absl::StatusOr<std::unique_ptr<const KeyMaterial>>;

// Polled during slow work, which gives up with reason::kCancelled once it is true. May be empty.
using Cancelled = std::function<bool()>;

// How a wrapping key of some algorithm wraps.
enum class WrapMechanism { kNone, kAes, kRsaAes, kHpke };

struct AlgorithmFacts {
  std::string name;
  Operations operations = 0;
  Fields fields = 0;
  int security_bits = 0;
  core::HashId default_hash = core::HashId::kSha256;
  // The code that serves it on this processor, such as "portable".
  std::string_view (*kernel)() = nullptr;
  // The length of a generated or derived symmetric key; 0 if keys have a public half.
  std::size_t symmetric_key_bytes = 0;
  std::size_t nonce_bytes = 0;
  // It draws 96-bit nonces at random, so a version may encrypt only 2^32 times.
  bool counts_uses = false;
  // It cannot detect a changed ciphertext, and so has no envelope format.
  bool raw_only = false;
  // Generating a key takes long enough to starve other work.
  bool slow_generation = false;
  // Its material overrides DoSignMany or DoAgreeMany.
  bool gains_from_groups = false;
  // Each use of a key takes about a millisecond.
  bool slow_use = false;
  WrapMechanism wrap_mechanism = WrapMechanism::kNone;
};

// One row of the table. Rows live for ever, so their addresses identify them.
class Algorithm : public AlgorithmFacts {
 public:
  explicit Algorithm(AlgorithmFacts facts) : AlgorithmFacts(std::move(facts)) {}
  Algorithm(const Algorithm&) = delete;
  Algorithm& operator=(const Algorithm&) = delete;
  virtual ~Algorithm() = default;

  bool legacy() const { return raw_only || security_bits < 112; }
  // reason::kLegacyAlgorithm, with the setting to change, if it is legacy and that is not allowed.
  absl::Status CheckAllowed(bool allow_legacy) const;
  // reason::kWrongAlgorithm, with what it can do instead.
  absl::Status CheckOperation(Operation operation) const;
  void Describe(v1::Algorithm* out) const;

  // The key version that the request's envelope names, or nothing if its format is raw.
  absl::StatusOr<std::optional<std::uint32_t>> EnvelopeVersion(
      const v1::DecryptRequest& request) const;

  // Null unless keys have a form in DER: so for symmetric keys, BLS keys and M-Pin realms.
  virtual const KeyType* key_type() const { return nullptr; }

  NewMaterial Generate(const Cancelled& cancelled = {}) const { return DoGenerate(cancelled); }
  // The forms are those of ImportKeyRequest's `raw_secret` and `raw_public`.
  virtual NewMaterial ImportSecret(core::ByteView secret) const = 0;
  virtual NewMaterial ImportPublic(core::ByteView public_key) const;
  // `parts` is a key of key_type().
  virtual NewMaterial ImportParts(const core::KeyParts& parts) const;
  // The inverse of KeyMaterial::Serialize. Fails with reason::kDamagedRecord.
  NewMaterial Load(core::ByteView serialized) const;

 private:
  virtual NewMaterial DoGenerate(const Cancelled& cancelled) const = 0;
  // The inverse of KeyMaterial::SecretPart, or of PublicPart.
  virtual NewMaterial LoadPart(core::ByteView part, bool is_public) const {
    return is_public ? ImportPublic(part) : ImportSecret(part);
  }
};

const std::vector<const Algorithm*>& AllAlgorithms();

// Takes any letter case, and aliases such as "ECDSA-prime256v1". The error offers the nearest name.
absl::StatusOr<const Algorithm*> FindAlgorithm(std::string_view name);

// Reads only the request's `material`. The algorithm is the caller's to look up, from the request
// or from the key that gains a version; if it is null, encoded material chooses its own.
NewMaterial ImportMaterial(const v1::ImportKeyRequest& request, const Algorithm* algorithm);

// The inverse of KeyMaterial::BareSecret. It never gives a public key, which anyone could read
// back, and its one error says nothing of the bytes.
NewMaterial ImportBareSecret(core::ByteView secret, const Algorithm& algorithm);

// A public key that is not in the store, for Verify.
NewMaterial ResolvePublicKey(const v1::PublicKey& key);

// Checks the selected kernels against known answers, in a few milliseconds.
absl::Status RunSelfTests();

// 0x01, then the key version.
inline constexpr std::size_t kEnvelopeHeaderBytes = 5;

// The one error of every failed decryption, whatever its cause.
absl::Status DecryptionFailed();

// Immutable, safe to share between threads, and held in secure memory.
//
// An operation checks that the algorithm has it, and refuses every field that the algorithm has no
// use for and every unknown enum value. It leaves to its caller the request's `key`, the key's
// policy (`allow_caller_nonce` too), limits on size, and the response's `version`.
class KeyMaterial : public SecureObject {
 public:
  KeyMaterial(const KeyMaterial&) = delete;
  KeyMaterial& operator=(const KeyMaterial&) = delete;
  virtual ~KeyMaterial() = default;

  const Algorithm& algorithm() const { return algorithm_; }
  virtual bool public_only() const { return false; }

  // For sealing. It starts with a format version, and is the same on every machine and kernel.
  SecretBytes Serialize() const;

  // Fills in all but `version`. Fails with reason::kWrongAlgorithm for a symmetric key.
  absl::Status GetPublicKey(v1::GetPublicKeyResponse* response) const;
  // RFC 7638, with SHA-256, in base64url. Empty if the key has no JWK.
  std::string Thumbprint() const;
  // As KeyVersion.id describes it: a new one each time, for a key with no public half.
  std::string NewVersionId() const;

  // What goes under a wrapping: PKCS#8 where the key has that form, and otherwise its raw secret.
  SecretBytes BareSecret() const;
  // The algorithm must have a wrap_mechanism. `binding` is authenticated, and is empty for the bare
  // format. What was wrapped under one binding opens under no other.
  absl::StatusOr<std::string> Wrap(core::ByteView secret, core::ByteView binding) const;
  std::optional<SecretBytes> Unwrap(core::ByteView wrapped, core::ByteView binding) const;
  // From a symmetric key to one of the symmetric algorithm `derived`.
  NewMaterial DeriveKey(core::ByteView context, const Algorithm& derived) const;

  absl::Status Sign(const v1::SignRequest& request, v1::SignResponse* response) const;
  // A wrong or malformed signature is false, not an error.
  absl::StatusOr<bool> Verify(const v1::VerifyRequest& request) const;

  // Does not read `store_as`: such a request goes to AgreeKey.
  absl::Status Agree(const v1::AgreeRequest& request, v1::AgreeResponse* response) const;
  // These two answer as the single calls would, for at most kMaxGroupSize members.
  void SignGroup(Group<v1::SignRequest, v1::SignResponse> group) const;
  void AgreeGroup(Group<v1::AgreeRequest, v1::AgreeResponse> group) const;
  // Makes the result a key of the symmetric algorithm `derived`.
  NewMaterial AgreeKey(const v1::AgreeRequest& request, const Algorithm& derived) const;

  // Writes the whole ciphertext in place, with the envelope header that names `version`, so that
  // the caller has nothing to prepend.
  absl::Status Encrypt(const v1::EncryptRequest& request, std::uint32_t version,
                       v1::EncryptResponse* response) const;
  // Takes the request as it came, envelope header included. Algorithm::EnvelopeVersion tells the
  // caller which version's material to ask.
  absl::Status Decrypt(const v1::DecryptRequest& request, v1::DecryptResponse* response) const;

  absl::Status Mac(const v1::MacRequest& request, v1::MacResponse* response) const;
  absl::StatusOr<bool> VerifyMac(const v1::VerifyMacRequest& request) const;

 protected:
  // A request as a family gets it: checked, and with its defaults filled in.
  struct Signing {
    core::ByteView input;  // The digest, if the algorithm can take one; or else the message.
    core::HashId hash = core::HashId::kSha256;
    bool sha1 = false;  // Instead of `hash`, and only with `pkcs1_padding`.
    bool raw_encoding = false;
    bool pkcs1_padding = false;
    bool deterministic = false;
  };
  struct Ciphering {
    core::ByteView input;  // The plaintext, or the raw form of the ciphertext.
    core::ByteView associated_data;
    core::ByteView nonce;
    core::ByteView info;
    core::HashId hash = core::HashId::kSha256;
  };
  using Tag = core::BoundedBytes<core::kMaxDigestBytes>;

  explicit KeyMaterial(const Algorithm& algorithm) : algorithm_(algorithm) {}

 private:
  absl::Status CheckUse(Operation operation) const;
  template <class Request>
  absl::StatusOr<Signing> ReadSigning(const Request& request, bool deterministic,
                                      Tag& digest) const;
  template <class Request>
  absl::StatusOr<Ciphering> ReadCiphering(const Request& request) const;
  absl::StatusOr<std::size_t> AgreedSize(const v1::AgreeRequest& request) const;
  void ApplyKdf(const v1::AgreeRequest& request, core::ByteView shared,
                core::MutableBytes out) const;
  absl::Status AgreeInto(const v1::AgreeRequest& request, core::MutableBytes out) const;

  virtual SecretBytes SecretPart() const = 0;
  // A point, or PKCS#1's RSAPublicKey.
  virtual std::string PublicPart() const;

  // A family overrides those that its operations need. The others are never called.
  virtual absl::Status DoSign(const Signing& signing, std::string* signature) const;
  virtual bool DoVerify(const Signing& signing, core::ByteView signature) const;
  // False for a bad point.
  virtual bool DoAgree(core::ByteView peer, core::MutableBytes shared) const;
  // `manner` holds for all, but for its input.
  virtual void DoSignMany(const Signing& manner, core::Span<const core::ByteView> inputs,
                          core::Span<std::string* const> signatures) const;
  // The secrets lie end to end.
  virtual void DoAgreeMany(core::Span<const core::ByteView> peers, core::MutableBytes shared,
                           core::Span<bool> agreed) const;
  // Fails if the algorithm cannot take a plaintext of that length.
  virtual absl::StatusOr<std::size_t> SealedSize(const Ciphering& ciphering) const;
  virtual void Seal(const Ciphering& ciphering, core::MutableBytes sealed) const;
  // `plaintext` is as long as the input. Returns how much of it was filled.
  virtual std::optional<std::size_t> Open(const Ciphering& ciphering,
                                          core::MutableBytes plaintext) const;
  virtual Tag DoMac(core::ByteView message) const;

  const Algorithm& algorithm_;
};

}  // namespace mortise::keystore
