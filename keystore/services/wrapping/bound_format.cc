#include "keystore/services/wrapping/bound_format.h"

#include <utility>

#include "core/ct/bytes.h"
#include "keystore/algorithms/wrapping.h"
#include "keystore/base/checks.h"
#include "keystore/base/reasons.h"
#include "keystore/keyring/policy.h"

namespace mortise::keystore {
namespace {

constexpr core::Byte kBoundFormat = 1;
constexpr std::size_t kBoundFormatAt = kWrappedKeyMagic.size();
constexpr std::size_t kBoundHeaderAt = kBoundFormatAt + 3;

}  // namespace

std::string WriteBinding(const v1::WrappedKeyHeader& header) {
  // A policy's depth is bounded, so this is under a kilobyte.
  const std::string bytes = header.SerializeAsString();
  const core::Byte fields[] = {kBoundFormat, static_cast<core::Byte>(bytes.size() >> 8),
                               static_cast<core::Byte>(bytes.size())};
  return Concat(kWrappedKeyMagic, core::AsText({fields, sizeof fields}), bytes);
}

absl::StatusOr<WrappedParts> SplitWrappedKey(std::string_view wrapped, bool bare) {
  if (bare == HasWrappedKeyMagic(wrapped)) {
    return Error(reason::kInvalidWrappedKey,
                 bare ? "this key is wrapped in Mortise's own format: do not ask for the bare one"
                      : "this is not a key that Mortise wrapped: if other software did, ask for "
                        "the bare format");
  }
  if (bare) return WrappedParts{{}, {}, wrapped};

  const auto cut = [] { return Error(reason::kInvalidWrappedKey, "the wrapped key is cut short"); };
  const core::ByteView bytes = core::AsBytes(wrapped);
  if (bytes.size() < kBoundHeaderAt) return cut();
  if (bytes[kBoundFormatAt] != kBoundFormat) {
    return Error(reason::kNewerFormat, "the wrapped key has format ", int{bytes[kBoundFormatAt]},
                 ", and this daemon knows only ", int{kBoundFormat}, ": upgrade Mortise");
  }
  const std::size_t size = std::size_t{bytes[kBoundFormatAt + 1]} << 8 | bytes[kBoundFormatAt + 2];
  if (bytes.size() - kBoundHeaderAt < size) return cut();
  return WrappedParts{wrapped.substr(0, kBoundHeaderAt + size),
                      wrapped.substr(kBoundHeaderAt, size), wrapped.substr(kBoundHeaderAt + size)};
}

absl::StatusOr<v1::WrappedKeyHeader> ReadWrappedKeyHeader(std::string_view bytes) {
  v1::WrappedKeyHeader header;
  if (!header.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) ||
      header.version() == 0) {
    return Error(reason::kInvalidWrappedKey, "the wrapped key's header is malformed");
  }
  const std::size_t whole = header.ByteSizeLong();
  header.DiscardUnknownFields();
  if (header.ByteSizeLong() != whole) {
    return Error(reason::kNewerFormat, "the wrapped key's header has a field that this daemon ",
                 "does not know, and that may restrict the key: upgrade Mortise");
  }
  RETURN_IF_ERROR(NormalizePolicy(*header.mutable_policy()));
  return header;
}

}  // namespace mortise::keystore
