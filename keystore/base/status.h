// Errors: an absl::Status that carries a stable reason, which clients may act on.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "core/host/status_macros.h"

namespace mortise::keystore {

// Names are part of the API: add them freely, next to the code that fails, and never change one.
struct Reason {
  absl::StatusCode code;
  std::string_view name;
};

// The reasons that using a key's material can give.
namespace reason {
using Code = absl::StatusCode;
inline constexpr Reason kInvalidArgument{Code::kInvalidArgument, "INVALID_ARGUMENT"};
inline constexpr Reason kUnknownAlgorithm{Code::kInvalidArgument, "UNKNOWN_ALGORITHM"};
inline constexpr Reason kUnusedField{Code::kInvalidArgument, "UNUSED_FIELD"};
inline constexpr Reason kInvalidKey{Code::kInvalidArgument, "INVALID_KEY"};
inline constexpr Reason kUnsupportedKey{Code::kInvalidArgument, "UNSUPPORTED_KEY"};
inline constexpr Reason kEncryptedKey{Code::kInvalidArgument, "ENCRYPTED_KEY"};
inline constexpr Reason kDecryptionFailed{Code::kInvalidArgument, "DECRYPTION_FAILED"};
inline constexpr Reason kWrongAlgorithm{Code::kFailedPrecondition, "WRONG_ALGORITHM"};
inline constexpr Reason kLegacyAlgorithm{Code::kFailedPrecondition, "LEGACY_ALGORITHM"};
inline constexpr Reason kPublicKeyOnly{Code::kFailedPrecondition, "PUBLIC_KEY_ONLY"};
inline constexpr Reason kCancelled{Code::kCancelled, "CANCELLED"};
inline constexpr Reason kDamagedRecord{Code::kDataLoss, "DAMAGED_RECORD"};
inline constexpr Reason kSelfTestFailed{Code::kInternal, "SELF_TEST_FAILED"};
}  // namespace reason

namespace internal {

absl::Status MakeError(const Reason& reason, const std::string& message);

// Some distributions build Abseil with a string_view of its own.
template <class T>
const T& Piece(const T& piece) {
  return piece;  // NOLINT(bugprone-return-const-ref-from-parameter): used within the expression.
}
inline absl::string_view Piece(std::string_view piece) { return {piece.data(), piece.size()}; }

}  // namespace internal

// absl::StrCat, which also takes std::string_view.
template <class... Pieces>
std::string Concat(const Pieces&... pieces) {
  return absl::StrCat(internal::Piece(pieces)...);
}

// The message names the cause and says what to do. Pass a caller's text through Quote.
template <class... Pieces>
[[gnu::cold, gnu::noinline]] absl::Status Error(const Reason& reason, const Pieces&... message) {
  return internal::MakeError(reason, Concat(message...));
}

// The reason's name. A status that has none gives its code's, such as "OK" or "NOT_FOUND".
std::string ReasonOf(const absl::Status& status);
inline bool HasReason(const absl::Status& status, const Reason& reason) {
  return status.code() == reason.code && ReasonOf(status) == reason.name;
}

// Untrusted text, fit for a message or a log: in double quotes, escaped, and cut if it is long.
std::string Quote(std::string_view text);

}  // namespace mortise::keystore
