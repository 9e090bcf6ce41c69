#include "keystore/wrapping/bound_format.h"

#include <utility>

#include "core/ct/bytes.h"
#include "keystore/algorithms/wrapping.h"
#include "keystore/checks.h"
#include "keystore/keys/restrictions.h"
#include "keystore/reasons.h"

namespace mortise::keystore {
namespace {

constexpr core::Byte kBoundFormat = 1;
constexpr std::size_t kBoundFormatAt = kWrappedKeyMagic.size();
constexpr std::size_t kBoundHeaderAt = kBoundFormatAt + 3;

bool OutlivesBound(const v1::KeyPolicy& policy, const v1::KeyPolicy& bound) {
  if (!bound.has_lifetime()) return false;
  return !policy.has_lifetime() ||
         std::pair(policy.lifetime().seconds(), policy.lifetime().nanos()) >
             std::pair(bound.lifetime().seconds(), bound.lifetime().nanos());
}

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

absl::Status CheckNoLooser(const v1::KeyPolicy& policy, const v1::KeyPolicy& bound,
                           std::string_view subject) {
  ASSIGN_OR_RETURN(const Restrictions asked, Restrictions::Of(policy));
  ASSIGN_OR_RETURN(const Restrictions binding, Restrictions::Of(bound));
  const std::pair<bool, const char*> looser[] = {
      {!asked.Include(binding), "has forbidden uses or signature schemes that this would allow"},
      {bound.frozen() && !policy.frozen(), "is frozen"},
      {bound.wrapping() && !policy.wrapping(), "is a wrapping key, for life"},
      {policy.wrapping() && !bound.wrapping(), "is not a wrapping key, and cannot become one"},
      {policy.exportable() && !bound.exportable(), "is not exportable"},
      {bound.device_bound() && !policy.device_bound(), "is device_bound"},
      {policy.allow_caller_nonce() && !bound.allow_caller_nonce(), "takes no caller's nonce"},
      {bound.require_time_permit() && !policy.require_time_permit(), "requires time permits"},
      {OutlivesBound(policy, bound), "has a shorter lifetime"},
      {policy.has_derived() &&
           policy.derived().SerializeAsString() != bound.derived().SerializeAsString(),
       "does not have that `derived` template"},
  };
  for (const auto& [holds, fact] : looser) {
    if (!holds) continue;
    return Error(reason::kForbiddenByPolicy, subject, " ", fact,
                 ": give it its own policy, or a stricter one");
  }
  return absl::OkStatus();
}

}  // namespace mortise::keystore
