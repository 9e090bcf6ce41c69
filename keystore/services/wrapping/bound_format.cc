#include "keystore/services/wrapping/bound_format.h"

#include "keystore/algorithms/wrapping.h"
#include "keystore/base/bytes.h"
#include "keystore/base/reasons.h"
#include "keystore/keyring/policy.h"

namespace mortise::keystore {
namespace {

constexpr core::Byte kBoundFormat = 1;
constexpr std::size_t kBoundFormatAt = kWrappedKeyMagic.size();
constexpr std::size_t kBoundHeaderAt = kBoundFormatAt + 3;

}  // namespace

std::string WriteBinding(const v1::WrappedKeyHeader& header) {
  std::string binding = std::string(kWrappedKeyMagic) + char{kBoundFormat};
  // A policy's depth is bounded, so the header is under a kilobyte.
  AppendField<std::uint16_t>(core::AsBytes(header.SerializeAsString()), binding);
  return binding;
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
  core::ByteView rest = bytes.subspan(kBoundFormatAt + 1);
  const std::optional<core::ByteView> header = TakeField<std::uint16_t>(rest);
  if (!header) return cut();
  return WrappedParts{wrapped.substr(0, kBoundHeaderAt + header->size()), core::AsText(*header),
                      core::AsText(rest)};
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
