// The methods of proto/mortise/v1 that the module calls, and the numbers of their fields.
#pragma once

#include "client/pkcs11/daemon.h"

namespace mortise::pkcs11::api {

enum class Hash { kDefault, kSha256, kSha384, kSha512, kSha1 };
inline constexpr int kRawEcdsaEncoding = 2;
inline constexpr int kPssPadding = 1, kPkcs1Padding = 2;
inline constexpr int kRawCiphertext = 2;
inline constexpr int kBareWrapFormat = 2;
inline constexpr int kGeneratedOrigin = 1;

// clang-format off
struct MapEntry { enum { kName = 1, kText }; };
struct Duration { enum { kSeconds = 1 }; };
struct FieldMask { enum { kPaths = 1 }; };
struct KeyRef { enum { kName = 1, kVersion, kUid }; };
struct Key { enum { kName = 1, kAlgorithm, kVersions = 4, kPolicy, kLabels, kUid }; };
struct KeyVersion { enum { kVersion = 1, kPublicOnly = 5, kOrigin = 8, kNeverExportable }; };
struct KeyPolicy { enum { kExportable = 1, kAllowCallerNonce, kDeletionProtected, kDerived = 6, kWrapping,
                          kLifetime = 9, kForbiddenUses, kSignatureSchemes, kFrozen }; };
struct TokenKey { enum { kKey = 1, kId, kLatestVersion, kPublicKey, kSecretLength, kCertificates }; };
struct PublicKey { enum { kEncoded = 1, kRaw, kAlgorithm }; };
struct SignatureOptions { enum { kHash = 1, kEcdsaEncoding, kRsaPadding }; };
struct CipherOptions { enum { kHash = 1 }; };
// clang-format on

// Every response that the module reads has what it wants first.
inline constexpr int kResult = 1;

struct FindTokenKeys {
  static constexpr Method kMethod{"/mortise.v1.TokenService/FindTokenKeys", Method::kUse,
                                  CKR_ATTRIBUTE_VALUE_INVALID};
  enum { kKey = 1, kId, kPageToken };
  enum { kNextPageToken = 2 };
};
struct KeepSessionKey {
  static constexpr Method kMethod{"/mortise.v1.TokenService/KeepSessionKey", Method::kChange,
                                  CKR_TEMPLATE_INCONSISTENT};
  enum { kKey = 1, kName, kLabels, kPolicy };
};

struct CreateKey {
  static constexpr Method kMethod{"/mortise.v1.KeyService/CreateKey", Method::kChange,
                                  CKR_ATTRIBUTE_VALUE_INVALID};
  enum { kName = 1, kAlgorithm, kPolicy, kLabels };
};
struct ImportKey {
  static constexpr Method kMethod{"/mortise.v1.KeyService/ImportKey", Method::kChange,
                                  CKR_ATTRIBUTE_VALUE_INVALID};
  enum { kName = 1, kAlgorithm, kEncoded, kRawSecret, kPolicy = 6, kLabels };
};
struct UpdateKey {
  static constexpr Method kMethod{"/mortise.v1.KeyService/UpdateKey", Method::kChange,
                                  CKR_ATTRIBUTE_VALUE_INVALID};
  enum { kName = 1, kPolicy, kLabels, kUpdateMask };
};
struct DeleteKey {
  static constexpr Method kMethod{"/mortise.v1.KeyService/DeleteKey", Method::kChange,
                                  CKR_OBJECT_HANDLE_INVALID};
  enum { kName = 1, kExpectedUid };
};
struct SetCertificateChain {
  static constexpr Method kMethod{"/mortise.v1.CertificateService/SetCertificateChain",
                                  Method::kChange, CKR_ATTRIBUTE_VALUE_INVALID};
  enum { kKey = 1, kChain, kRemove };
  enum { kVersion = 2 };
};

struct ExportKey {
  static constexpr Method kMethod{"/mortise.v1.WrappingService/ExportKey", Method::kUse,
                                  CKR_KEY_NOT_WRAPPABLE};
  enum { kKey = 1, kWrappingKey, kFormat };
};
struct ImportWrappedKey {
  static constexpr Method kMethod{"/mortise.v1.WrappingService/ImportWrappedKey", Method::kChange,
                                  CKR_WRAPPED_KEY_INVALID};
  enum { kName = 1, kWrappingKey, kWrappedKey, kFormat, kAlgorithm, kPolicy, kLabels };
};

struct Sign {
  static constexpr Method kMethod{"/mortise.v1.CryptoService/Sign", Method::kUse, CKR_DATA_INVALID};
  enum { kKey = 1, kMessage, kDigest, kOptions };
};
struct Verify {
  static constexpr Method kMethod{"/mortise.v1.CryptoService/Verify", Method::kUse,
                                  CKR_DATA_INVALID};
  enum { kKey = 1, kPublicKey, kMessage, kDigest, kSignature, kOptions };
};
struct Agree {
  static constexpr Method kMethod{"/mortise.v1.CryptoService/Agree", Method::kUse,
                                  CKR_MECHANISM_PARAM_INVALID};
  enum { kKey = 1, kPeer };
};
// The two requests have the same fields.
struct Cipher {
  static constexpr Method kEncrypt{"/mortise.v1.CryptoService/Encrypt", Method::kUse,
                                   CKR_DATA_LEN_RANGE};
  static constexpr Method kDecrypt{"/mortise.v1.CryptoService/Decrypt", Method::kUse,
                                   CKR_ENCRYPTED_DATA_INVALID};
  enum { kKey = 1, kInput, kAssociatedData, kFormat, kNonce, kOptions };
};
struct Mac {
  static constexpr Method kMake{"/mortise.v1.CryptoService/Mac", Method::kUse, CKR_DATA_INVALID};
  static constexpr Method kVerify{"/mortise.v1.CryptoService/VerifyMac", Method::kUse,
                                  CKR_DATA_INVALID};
  enum { kKey = 1, kMessage, kTag };
};
struct GenerateRandom {
  static constexpr Method kMethod{"/mortise.v1.CryptoService/GenerateRandom", Method::kUse,
                                  CKR_ARGUMENTS_BAD};
  static constexpr std::size_t kMaxLength = 64 << 10;
  enum { kLength = 1 };
};

}  // namespace mortise::pkcs11::api
