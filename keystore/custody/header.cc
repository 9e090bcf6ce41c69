#include "keystore/custody/header.h"

#include <algorithm>
#include <utility>

#include "core/host/system_random.h"
#include "keystore/base/checks.h"
#include "keystore/base/reasons.h"
#include "keystore/custody/lock.h"
#include "keystore/records/identity.h"

namespace mortise::keystore {
namespace {

constexpr std::uint32_t kHeaderFormat = 1;
constexpr std::size_t kRootKeyBytes = 32;  // And the store secret's.
constexpr int kMaxProtectors = 16;
constexpr std::size_t kMaxProtectorNameSize = 64;
constexpr RecordPlace kSecretsPlace{Uid{}, "", "secrets"};

SecretBytes NewRootSecret() {
  SecretBytes secret(kRootKeyBytes);
  host::SystemRandom().Fill(secret);
  return secret;
}

absl::Status DamagedHeader() {
  return Error(reason::kDamagedStore, "the store's header is damaged: restore it from a backup");
}

std::optional<SecretBytes> LockIn(const stored::Protector& protector, const RootKeys& keys) {
  return keys.current.Open({Uid{}, "", "lock/" + protector.name()}, protector.sealed_lock());
}

void PutUnderLock(const RootKeys& keys, core::ByteView lock, stored::Protector& protector) {
  protector.set_sealed_root_key(ShutLock(lock, protector.name(), keys.current));
  protector.set_sealed_lock(keys.current.Seal({Uid{}, "", "lock/" + protector.name()}, lock));
}

auto IsProtectorNamed(std::string_view name) {
  return [name](const stored::Protector& protector) { return protector.name() == name; };
}

}  // namespace

RootKeys NewRootKeys() { return {{NewUid(), 1, NewRootSecret()}, std::nullopt, NewRootSecret()}; }

RootKeys NextRootKeys(const RootKeys& keys) {
  core::Require(!keys.previous);
  return {{keys.current.store_id(), keys.current.generation() + 1, NewRootSecret()},
          keys.current,
          keys.store_secret};
}

StoreHeader::StoreHeader(const RootKeys& keys) {
  content_.set_format(kHeaderFormat);
  content_.set_store_id(std::string(core::AsText(keys.current.store_id())));
  SetSecrets(keys);
}

absl::StatusOr<StoreHeader> StoreHeader::Parse(const std::string& bytes) {
  StoreHeader header;
  stored::Header& content = header.content_;
  if (!content.ParseFromString(bytes)) return DamagedHeader();
  if (content.format() > kHeaderFormat) {
    return Error(reason::kNewerFormat, "the store's header has format ", content.format(),
                 ", and this program knows only ", kHeaderFormat, ": upgrade Mortise");
  }
  if (content.format() == 0 || content.store_id().size() != sizeof(Uid) ||
      content.protectors().empty() || content.protectors_size() > kMaxProtectors) {
    return DamagedHeader();
  }
  return header;
}

Uid StoreHeader::store_id() const {
  Uid id{};
  core::Copy(core::AsBytes(content_.store_id()), id);
  return id;
}

bool StoreHeader::Takes(const Credential& credential) const {
  return std::any_of(
      content_.protectors().begin(), content_.protectors().end(),
      [&](const stored::Protector& protector) { return credential.Fits(protector); });
}

absl::StatusOr<StoreHeader::Unsealed> StoreHeader::Unseal(const Credential& credential) const {
  absl::Status trouble;  // The newest protector's, which is likeliest to be the one meant.
  for (const stored::Protector& protector : content_.protectors()) {
    if (!credential.Fits(protector)) continue;
    const absl::StatusOr<SecretBytes> secret = credential.SecretOf(protector);
    trouble = secret.status();
    if (!secret.ok()) continue;
    std::optional<Sealer> root = OpenLock(*secret, protector.name(), store_id(),
                                          content_.root_generation(), protector.sealed_root_key());
    if (!root) continue;
    ASSIGN_OR_RETURN(RootKeys keys, OpenSecrets(*std::move(root)));
    return Unsealed{std::move(keys), protector.name()};
  }
  RETURN_IF_ERROR(trouble);
  return Error(reason::kWrongSecret, credential.Describe(), " does not unseal store ",
               ToHex(store_id()), Takes(credential) ? "" : ", which has no protector of that kind");
}

absl::Status StoreHeader::Try(const stored::Protector& protector,
                              const Credential& credential) const {
  ASSIGN_OR_RETURN(const SecretBytes secret, credential.SecretOf(protector));
  if (IsShutWith(LockOf(secret), protector.name(), store_id(), content_.root_generation(),
                 protector.sealed_root_key())) {
    return absl::OkStatus();
  }
  return Error(reason::kWrongSecret, credential.Describe(), " does not open it");
}

absl::Status StoreHeader::Add(const RootKeys& keys, std::string_view name,
                              const Credential& credential, absl::Time now) {
  if (!IsKeyName(name) || name.size() > kMaxProtectorNameSize ||
      name.find('/') != std::string_view::npos) {
    return Error(reason::kInvalidName, Quote(name), " is not a protector's name: use 1 to ",
                 kMaxProtectorNameSize, " of the characters A-Z a-z 0-9 . _ -");
  }
  auto& protectors = *content_.mutable_protectors();
  if (std::any_of(protectors.begin(), protectors.end(), IsProtectorNamed(name))) {
    return Error(reason::kProtectorExists, "there is a protector ", Quote(name),
                 " already: choose another name, and then remove that one if it is outdated");
  }
  if (protectors.size() >= kMaxProtectors) {
    return Error(reason::kLimitExceeded, "a store has at most ", kMaxProtectors,
                 " protectors: remove one");
  }
  stored::Protector protector;
  protector.set_name(std::string(name));
  protector.set_create_time(absl::ToUnixSeconds(now));
  RETURN_IF_ERROR(credential.Enroll(protector));
  ASSIGN_OR_RETURN(const SecretBytes secret, credential.SecretOf(protector));
  PutUnderLock(keys, LockOf(secret), protector);
  protectors.Add(std::move(protector));
  return absl::OkStatus();
}

absl::Status StoreHeader::Remove(std::string_view name) {
  auto& protectors = *content_.mutable_protectors();
  const auto found = std::find_if(protectors.begin(), protectors.end(), IsProtectorNamed(name));
  if (found == protectors.end()) {
    return Error(reason::kProtectorNotFound, "there is no protector ", Quote(name),
                 ": see `mortise protector list`");
  }
  protectors.erase(found);
  return absl::OkStatus();
}

void StoreHeader::EditProtectors(absl::FunctionRef<void(stored::Protector&)> edit) {
  for (stored::Protector& protector : *content_.mutable_protectors()) edit(protector);
}

absl::Status StoreHeader::Replace(const RootKeys& keys, const RootKeys& next) {
  if (next.current.generation() != keys.current.generation()) {
    for (stored::Protector& protector : *content_.mutable_protectors()) {
      const std::optional<SecretBytes> lock = LockIn(protector, keys);
      if (!lock) {
        return Error(reason::kDamagedRecord, "protector ", Quote(protector.name()),
                     " is damaged, or was not made by this store: remove it first");
      }
      PutUnderLock(next, *lock, protector);
    }
  }
  SetSecrets(next);
  return absl::OkStatus();
}

std::optional<std::string> StoreHeader::MarkOf(const stored::Protector& protector,
                                               const RootKeys& keys) const {
  const std::optional<SecretBytes> lock = LockIn(protector, keys);
  if (!lock || !IsShutWith(*lock, protector.name(), store_id(), content_.root_generation(),
                           protector.sealed_root_key())) {
    return std::nullopt;
  }
  stored::Protector lasting = protector;
  lasting.clear_sealed_root_key();
  lasting.clear_sealed_lock();
  return Concat(core::AsText(PublicKeyOfLock(*lock)), lasting.SerializeAsString());
}

std::vector<std::string> StoreHeader::DamagedProtectors(const RootKeys& keys) const {
  std::vector<std::string> names;
  for (const stored::Protector& protector : content_.protectors()) {
    if (!MarkOf(protector, keys)) names.push_back(protector.name());
  }
  return names;
}

void StoreHeader::SetSecrets(const RootKeys& keys) {
  SecretBytes secrets = keys.store_secret;
  if (keys.previous) {
    secrets.insert(secrets.end(), keys.previous->secret().begin(), keys.previous->secret().end());
  }
  content_.set_root_generation(keys.current.generation());
  content_.set_sealed_secrets(keys.current.Seal(kSecretsPlace, secrets));
  content_.set_identity(IdentityOf(keys));
}

absl::StatusOr<RootKeys> StoreHeader::OpenSecrets(Sealer root) const {
  const std::optional<SecretBytes> opened = root.Open(kSecretsPlace, content_.sealed_secrets());
  if (!opened || opened->size() < kRootKeyBytes) return DamagedHeader();
  const core::ByteView secrets = *opened;
  RootKeys keys{std::move(root), std::nullopt, ToSecretBytes(secrets.first(kRootKeyBytes))};
  if (secrets.size() > kRootKeyBytes) {
    keys.previous.emplace(store_id(), content_.root_generation() - 1,
                          ToSecretBytes(secrets.subspan(kRootKeyBytes)));
  }
  return keys;
}

}  // namespace mortise::keystore
