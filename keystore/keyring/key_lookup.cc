#include "keystore/keyring/key_lookup.h"

#include <utility>

#include "absl/strings/match.h"
#include "keystore/base/checks.h"
#include "keystore/base/reasons.h"
#include "keystore/services/operations/derivation.h"
#include "mortise/v1/crypto.pb.h"

namespace mortise::keystore {

absl::Status CheckUid(const v1::KeyRef& ref, const Uid& found) {
  if (ref.uid().empty() || absl::EqualsIgnoreCase(ref.uid(), ToHex(found))) return absl::OkStatus();
  return Error(reason::kKeyChanged, "key ", Quote(ref.name()), " does not have the uid ",
               Quote(ref.uid()), ": it is another key of the same name");
}

absl::StatusOr<VersionHandle> FindVersion(Keyring& keyring, Caller& caller, const v1::KeyRef& ref,
                                          Right right) {
  RETURN_IF_ERROR(Authorize(caller, right, ref.name()));
  ASSIGN_OR_RETURN(VersionHandle key, keyring.Load(ref.name(), ref.version()));
  RETURN_IF_ERROR(CheckUid(ref, key->uid));
  caller.NoteAlgorithm(key->algorithm_index);
  return key;
}

absl::StatusOr<VersionHandle> FindForUse(Keyring& keyring, Caller& caller, const KeyUse& use) {
  const bool derives = !use.context.empty();
  if (derives) RETURN_IF_ERROR(Authorize(caller, Right::kDerive, use.ref.name()));
  ASSIGN_OR_RETURN(VersionHandle key, FindVersion(keyring, caller, use.ref, use.right));
  if (key->wrapping) {
    return Error(reason::kForbiddenByPolicy, "key ", Quote(key->key_name),
                 " is a wrapping key, which only exports and imports keys: use another");
  }
  if (derives) {
    ASSIGN_OR_RETURN(key, DeriveVersion(*key, use.context));
  }
  RETURN_IF_ERROR(key->algorithm->CheckOperation(use.operation));
  RETURN_IF_ERROR(key->restrictions.CheckUses(key->key_name, use.operation));
  RETURN_IF_ERROR(key->algorithm->CheckAllowed(keyring.options().allow_legacy));
  return key;
}

absl::StatusOr<VersionHandle> FindUsable(Keyring& keyring, Caller& caller, const KeyUse& use) {
  ASSIGN_OR_RETURN(VersionHandle key, FindForUse(keyring, caller, use));
  RETURN_IF_ERROR(key->usable);
  return key;
}

absl::StatusOr<VersionHandle> FindToSignForm(Keyring& keyring, Caller& caller,
                                             const v1::KeyRef& ref, Right right) {
  ASSIGN_OR_RETURN(VersionHandle key, FindUsable(keyring, caller, {ref, right, kSign}));
  v1::SignatureOptions options;
  options.set_rsa_padding(v1::RSA_PADDING_PKCS1);
  RETURN_IF_ERROR(CheckSchemeAllowed(*key, options));
  return key;
}

absl::StatusOr<VersionHandle> LoadSibling(Keyring& keyring, const LoadedVersion& key,
                                          std::uint32_t version, std::string_view context) {
  ASSIGN_OR_RETURN(VersionHandle sibling, keyring.Load(key.key_name, version));
  RETURN_IF_ERROR(CheckSameKey(key.key_name, sibling->uid, key.uid));
  if (context.empty()) return sibling;
  return DeriveVersion(*sibling, context);
}

absl::StatusOr<StoredKey> ReadKeyOf(Keyring& keyring, const LoadedVersion& version) {
  ASSIGN_OR_RETURN(StoredKey key, keyring.records().ReadKey(version.key_name));
  RETURN_IF_ERROR(CheckSameKey(key.name, key.uid, version.uid));
  return key;
}

}  // namespace mortise::keystore
