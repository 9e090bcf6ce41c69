#include "keystore/keyring/key_import.h"

#include "keystore/algorithms/encoded_key.h"
#include "keystore/base/limits.h"
#include "keystore/base/reasons.h"

namespace mortise::keystore {
namespace {

// If `algorithm` is null, encoded material chooses its own.
NewMaterial ImportMaterial(const v1::ImportKeyRequest& request, const Algorithm* algorithm) {
  if (request.has_encoded()) return ImportEncoded(request.encoded(), algorithm);
  if (request.has_raw_secret())
    return ImportRaw(request.raw_secret(), /*is_public=*/false, algorithm);
  if (request.has_raw_public())
    return ImportRaw(request.raw_public(), /*is_public=*/true, algorithm);
  return Error(reason::kInvalidArgument, "set one of encoded, raw_secret and raw_public");
}

absl::StatusOr<StoredKey> ImportNewKey(Keyring& keyring, Caller& caller,
                                       const v1::ImportKeyRequest& request,
                                       const Algorithm* algorithm) {
  ASSIGN_OR_RETURN(stored::Key settings, NewKeySettings(request.policy(), request.labels()));
  ASSIGN_OR_RETURN(const auto material, ImportMaterial(request, algorithm));
  RETURN_IF_ERROR(keyring.Admit(caller, material->algorithm()));
  return keyring.Create(caller, request.name(), std::move(settings), *material, Origin::kImported);
}

absl::StatusOr<StoredKey> ImportNewVersion(Keyring& keyring, Caller& caller,
                                           const v1::ImportKeyRequest& request,
                                           const Algorithm* named) {
  ASSIGN_OR_RETURN(const StoredKey before, keyring.records().ReadKey(request.name()));
  ASSIGN_OR_RETURN(const Algorithm* algorithm, AlgorithmForLife(before, named));
  RETURN_IF_ERROR(keyring.Admit(caller, *algorithm));
  ASSIGN_OR_RETURN(const auto material, ImportMaterial(request, algorithm));
  return keyring.Edit(caller, request.name(), [&](KeyEditor& editor) {
    RETURN_IF_ERROR(CheckSameKey(before.name, editor.key().uid, before.uid));
    RETURN_IF_ERROR(CheckLatestVersion(editor.key(), request.expected_latest_version()));
    return editor.AddVersion(*material, Origin::kImported, request.staged());
  });
}

}  // namespace

absl::StatusOr<stored::Key> NewKeySettings(const v1::KeyPolicy& policy, const Labels& labels) {
  RETURN_IF_ERROR(CheckLabels(labels));
  stored::Key settings;
  *settings.mutable_labels() = labels;
  *settings.mutable_policy() = policy;
  RETURN_IF_ERROR(NormalizePolicy(*settings.mutable_policy()));
  return settings;
}

absl::Status CheckLatestVersion(const StoredKey& key, std::uint32_t expected) {
  if (expected == 0 || expected == key.record.latest_version()) return absl::OkStatus();
  return Error(reason::kKeyChanged, "the newest version of key ", Quote(key.name), " is ",
               key.record.latest_version(), ", not ", expected,
               ": an earlier try may have succeeded");
}

absl::StatusOr<const Algorithm*> AlgorithmForLife(const StoredKey& key, const Algorithm* named) {
  ASSIGN_OR_RETURN(const Algorithm* algorithm, FindAlgorithm(key.record.algorithm()));
  if (named == nullptr || named == algorithm) return algorithm;
  return Error(reason::kWrongAlgorithm, "key ", Quote(key.name), " is ", algorithm->name,
               " for life, not ", named->name, ": import under another name");
}

absl::StatusOr<StoredKey> ImportPlainKey(Keyring& keyring, Caller& caller,
                                         const v1::ImportKeyRequest& request) {
  const bool new_version = request.as_new_version();
  RETURN_IF_ERROR(CheckImportTarget(caller, request));
  const std::size_t size =
      request.encoded().size() + request.raw_secret().size() + request.raw_public().size();
  RETURN_IF_ERROR(CheckSize("key material", size, kMaxKeyFileSize));
  const Algorithm* algorithm = nullptr;
  if (!request.algorithm().empty()) {
    ASSIGN_OR_RETURN(algorithm, FindAlgorithm(request.algorithm()));
  }
  return new_version ? ImportNewVersion(keyring, caller, request, algorithm)
                     : ImportNewKey(keyring, caller, request, algorithm);
}

}  // namespace mortise::keystore
