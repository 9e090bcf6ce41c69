#include "keystore/custody/lock.h"

#include <utility>

#include "core/hash/hkdf.h"
#include "core/host/system_random.h"
#include "core/scheme/hpke.h"
#include "keystore/base/status.h"

namespace mortise::keystore {
namespace {

constexpr core::HpkeSuite kLockSuite{core::HpkeKem::kX25519, core::HashId::kSha256,
                                     core::HpkeAead::kAes256Gcm};
constexpr std::string_view kLockInfo = "mortise root key";
constexpr std::size_t kLockHalf = 32;

struct LockAndKey {
  SecretBytes lock = SecretBytes(2 * kLockHalf);
  SecretBytes private_key = SecretBytes(kLockHalf);
};

LockAndKey DeriveLock(core::ByteView secret) {
  LockAndKey derived;
  // The first half is the seed of the key pair, until the public key takes its place.
  core::Hkdf(core::HashId::kSha256, secret, {}, core::AsBytes("mortise protector"), derived.lock);
  const core::MutableBytes first_half = core::MutableBytes(derived.lock).first(kLockHalf);
  core::Require(core::HpkeDeriveKeyPair(kLockSuite.kem, ToSecretBytes(first_half),
                                        derived.private_key, first_half));
  return derived;
}

Sealer OuterLayer(core::ByteView lock, const Uid& store_id, std::uint32_t generation) {
  return {store_id, generation, ToSecretBytes(lock.subspan(kLockHalf))};
}

}  // namespace

SecretBytes LockOf(core::ByteView protector_secret) { return DeriveLock(protector_secret).lock; }

core::ByteView PublicKeyOfLock(core::ByteView lock) { return lock.first(kLockHalf); }

std::string ShutLock(core::ByteView lock, std::string_view protector, const Sealer& root) {
  SecretBytes inner(root.secret().size() + core::HpkeOverheadBytes(kLockSuite.kem));
  core::Require(core::HpkeSeal(kLockSuite, lock.first(kLockHalf), core::AsBytes(kLockInfo), {},
                               root.secret(), host::SystemRandom(), inner));
  return OuterLayer(lock, root.store_id(), root.generation())
      .Seal({Uid{}, "", Concat("protector/", protector)}, inner);
}

bool IsShutWith(core::ByteView lock, std::string_view protector, const Uid& store_id,
                std::uint32_t generation, std::string_view shut) {
  return OuterLayer(lock, store_id, generation)
      .Open({Uid{}, "", Concat("protector/", protector)}, shut)
      .has_value();
}

std::optional<Sealer> OpenLock(core::ByteView protector_secret, std::string_view protector,
                               const Uid& store_id, std::uint32_t generation,
                               std::string_view shut) {
  const LockAndKey derived = DeriveLock(protector_secret);
  const std::optional<SecretBytes> inner =
      OuterLayer(derived.lock, store_id, generation)
          .Open({Uid{}, "", Concat("protector/", protector)}, shut);
  if (!inner) return std::nullopt;
  SecretBytes root_key(inner->size());
  const std::optional<std::size_t> size =
      core::HpkeOpen(kLockSuite, derived.private_key, core::ByteView(derived.lock).first(kLockHalf),
                     core::AsBytes(kLockInfo), {}, *inner, root_key);
  if (!size) return std::nullopt;
  root_key.resize(*size);
  return Sealer(store_id, generation, std::move(root_key));
}

}  // namespace mortise::keystore
