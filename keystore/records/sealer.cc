#include "keystore/records/sealer.h"

#include <utility>

#include "core/cipher/aes_gcm.h"
#include "core/ct/secret.h"
#include "core/encoding/hex.h"
#include "core/hash/hkdf.h"
#include "core/host/system_random.h"
#include "keystore/base/bytes.h"

namespace mortise::keystore {
namespace {

constexpr char kRecordFormat = 1;
constexpr std::size_t kUidOffset = 1 + 4;
constexpr std::size_t kHeaderBytes = kUidOffset + sizeof(Uid);
constexpr std::size_t kSaltBytes = 32;
constexpr std::size_t kTagBytes = core::AesGcm::kTagBytes;
constexpr std::size_t kOverhead = kHeaderBytes + kSaltBytes + kTagBytes;
constexpr core::ByteArray<core::AesGcm::kNonceBytes> kZeroNonce{};

core::AesGcm RecordCipher(core::ByteView secret, core::ByteView salt) {
  core::SecretArray<32> key;
  core::Hkdf(core::HashId::kSha256, secret, salt, core::AsBytes("mortise record key"), key);
  return core::AesGcm(key);
}

}  // namespace

Uid NewUid() {
  Uid uid;
  host::SystemRandom().Fill(uid);
  return uid;
}

Uid UidOf(std::string_view bytes) {
  Uid uid{};
  core::Copy(core::AsBytes(bytes), uid);
  return uid;
}

std::string ToHex(const Uid& uid) {
  core::ByteArray<2 * sizeof(Uid)> digits;
  return std::string(core::EncodeHex(uid, digits));
}

Sealer::Sealer(const Uid& store_id, std::uint32_t generation, SecretBytes secret)
    : store_id_(store_id), generation_(generation), secret_(std::move(secret)) {}

std::string Sealer::Seal(const RecordPlace& place, core::ByteView plaintext) const {
  std::string sealed = Header(place.uid);
  sealed.resize(kOverhead + plaintext.size());
  const core::MutableBytes out = core::AsMutableBytes(sealed);
  const core::MutableBytes salt = out.subspan(kHeaderBytes, kSaltBytes);
  host::SystemRandom().Fill(salt);
  RecordCipher(secret_, salt)
      .Seal(kZeroNonce, core::AsBytes(AssociatedData(place)), plaintext,
            out.subspan(kHeaderBytes + kSaltBytes, plaintext.size()), out.last(kTagBytes));
  return sealed;
}

std::optional<SecretBytes> Sealer::Open(const RecordPlace& place, std::string_view sealed) const {
  if (sealed.size() < kOverhead || sealed.substr(0, kHeaderBytes) != Header(place.uid)) {
    return std::nullopt;
  }
  const core::ByteView in = core::AsBytes(sealed);
  SecretBytes plaintext(sealed.size() - kOverhead);
  const bool authentic = RecordCipher(secret_, in.subspan(kHeaderBytes, kSaltBytes))
                             .Open(kZeroNonce, core::AsBytes(AssociatedData(place)),
                                   in.subspan(kHeaderBytes + kSaltBytes, plaintext.size()),
                                   in.last(kTagBytes), plaintext);
  if (!authentic) return std::nullopt;
  return plaintext;
}

Uid Sealer::ClaimedUid(std::string_view sealed) {
  return sealed.size() < kHeaderBytes ? Uid{} : UidOf(sealed.substr(kUidOffset, sizeof(Uid)));
}

std::uint32_t Sealer::ClaimedGeneration(std::string_view sealed) {
  if (sealed.size() < kHeaderBytes) return 0;
  return core::LoadBigEndian<std::uint32_t>(core::AsBytes(sealed).data() + 1);
}

std::string Sealer::Header(const Uid& uid) const {
  return (kRecordFormat + NumberBytes(generation_)).append(core::AsText(uid));
}

std::string Sealer::AssociatedData(const RecordPlace& place) const {
  std::string data = Header(place.uid).append(core::AsText(store_id_));
  AppendField<std::uint32_t>(core::AsBytes(place.key_name), data);
  return data.append(place.record_name);
}

std::optional<SecretBytes> RootKeys::Open(const RecordPlace& place, std::string_view sealed) const {
  const bool is_old = previous && Sealer::ClaimedGeneration(sealed) == previous->generation();
  return (is_old ? *previous : current).Open(place, sealed);
}

SecretBytes RootKeys::Derive(std::string_view purpose) const {
  SecretBytes derived(32);
  core::Hkdf(core::HashId::kSha256, store_secret, core::AsBytes("mortise store secret"),
             core::AsBytes(purpose), derived);
  return derived;
}

}  // namespace mortise::keystore
