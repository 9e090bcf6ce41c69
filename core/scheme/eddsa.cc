#include "core/scheme/eddsa.h"

#include <initializer_list>

#include "core/ct/choice.h"
#include "core/curve/group.h"
#include "core/curve/scalar.h"
#include "core/hash/sha2.h"
#include "core/hash/shake.h"
#include "core/scheme/rfc_curves.h"

namespace mortise::core {
namespace {

template <class Scheme>
struct Traits;

template <>
struct Traits<Ed25519> : Rfc25519 {
  using Hash = Sha512;
  static constexpr const Curve& kCurve = curves::kEd25519;
  static constexpr std::string_view kDomain = "SigEd25519 no Ed25519 collisions";
  static constexpr bool kAlwaysHashesDomain = false;
};

template <>
struct Traits<Ed448> : Rfc448 {
  using Hash = Shake256;
  static constexpr const Curve& kCurve = curves::kEd448;
  static constexpr std::string_view kDomain = "SigEd448";
  static constexpr bool kAlwaysHashesDomain = true;
};

// The steps of RFC 8032. An encoding is little-endian and kKeyBytes long, which for Ed448 is one
// more than a number needs.
template <class Scheme>
struct Steps : Traits<Scheme> {
  using T = Traits<Scheme>;
  using T::kBytes;
  using Scalar = SecretArray<kBytes>;
  using Point = ByteArray<1 + 2 * kBytes>;
  static constexpr std::size_t kLast = Scheme::kKeyBytes - 1;

  static const SigningGroup& group() { return SigningGroup::Of(T::kCurve); }
  static ByteView XOf(const Point& point) { return ByteView(point).subspan(1, kBytes); }

  // y, with the low bit of x in the top bit.
  static void Compress(ByteView point, MutableBytes encoded) {
    encoded[kLast] = 0;
    CopyReversed(point.last(kBytes), encoded.first(kBytes));
    encoded[kLast] |= static_cast<Byte>(point[kBytes] << 7);
  }

  // False if Ed448's spare byte holds more than the sign.
  static bool ReadY(ByteView encoded, MutableBytes y) {
    CopyReversed(encoded.first(kBytes), y);
    y[0] &= T::kTopByteMask;
    return kLast < kBytes || (encoded[kLast] & 0x7f) == 0;
  }

  static Point Uncompress(ByteView encoded, ByteView x) {
    Point point{kUncompressedTag};
    Copy(x.first(kBytes), MutableBytes(point).subspan(1));
    ReadY(encoded, MutableBytes(point).last(kBytes));
    return point;
  }

  static Scalar HashToScalar(const EddsaOptions& options, std::initializer_list<ByteView> parts) {
    typename T::Hash hash;
    if (T::kAlwaysHashesDomain || options.prehashed || !options.context.empty()) {
      Require(options.context.size() <= 255);
      const Byte flags[] = {options.prehashed, static_cast<Byte>(options.context.size())};
      hash.Update(AsBytes(T::kDomain));
      hash.Update(flags);
      hash.Update(options.context);
    }
    for (const ByteView part : parts) hash.Update(part);
    SecretArray<Scheme::kSignatureBytes> digest, number;
    hash.Finish(digest);
    CopyReversed(digest, number);
    Scalar scalar;
    group().ReduceScalar(number, scalar);
    return scalar;
  }
};

}  // namespace

template <class Scheme>
std::optional<EddsaPublicKey<Scheme>> EddsaPublicKey<Scheme>::Decode(ByteView encoded) {
  using S = Steps<Scheme>;
  ByteArray<S::kBytes> y;
  typename S::Point point;
  if (encoded.size() != Scheme::kKeyBytes || !S::ReadY(encoded, y) ||
      !S::group().DecodeFromY(y, encoded[S::kLast] >> 7, point)) {
    return std::nullopt;
  }
  EddsaPublicKey key;
  Copy(encoded, key.encoded_);
  Copy(S::XOf(point), key.x_);
  return key;
}

template <class Scheme>
bool EddsaPublicKey<Scheme>::Verify(ByteView message, ByteView signature,
                                    const EddsaOptions& options, const PointTable* table) const {
  using S = Steps<Scheme>;
  if (signature.size() != Scheme::kSignatureBytes) return false;
  const ByteView r = signature.first(Scheme::kKeyBytes);
  const ByteView encoded_s = signature.last(Scheme::kKeyBytes);
  ByteArray<S::kBytes> s;
  CopyReversed(encoded_s.first(S::kBytes), s);
  if (!(IsScalar(S::kCurve.order, s) & AllZero(encoded_s.subspan(S::kBytes))).Declassify())
    return false;

  const auto key = S::Uncompress(encoded_, x_);
  const auto challenge = S::HashToScalar(options, {r, encoded_, message});
  const void* rows = PointTable::RowsOf(table, S::group(), key);
  typename S::Point commitment;
  S::group().CombineVartime({s, /*subtract=*/true, challenge, key, rows}, commitment);
  ByteArray<Scheme::kKeyBytes> expected;
  S::Compress(commitment, expected);
  return EqualBytes(expected, r).Declassify();
}

template <class Scheme>
std::size_t EddsaPublicKey<Scheme>::table_bytes() {
  return PointTable::BytesFor(Steps<Scheme>::kCurve);
}

template <class Scheme>
PointTable EddsaPublicKey<Scheme>::MakeTable(MutableBytes memory) const {
  return {Steps<Scheme>::kCurve, Steps<Scheme>::Uncompress(encoded_, x_), memory};
}

template <class Scheme>
std::optional<EddsaPrivateKey<Scheme>> EddsaPrivateKey<Scheme>::Decode(ByteView seed) {
  using S = Steps<Scheme>;
  if (seed.size() != Scheme::kKeyBytes) return std::nullopt;
  EddsaPrivateKey key;
  Copy(seed, key.seed_);
  typename S::Hash hash;
  hash.Update(seed);
  hash.Finish(key.expanded_);

  const MutableBytes scalar = MutableBytes(key.expanded_).first(S::kBytes);
  typename S::Scalar clamped;
  Clamp<S>(scalar, clamped);
  S::group().ReduceScalar(clamped, scalar);
  typename S::Point point;
  S::group().MultiplyGenerator(scalar, point);
  S::Compress(point, key.public_key_.encoded_);
  Copy(S::XOf(point), key.public_key_.x_);
  return key;
}

template <class Scheme>
void EddsaPrivateKey<Scheme>::SignEach(Span<const EddsaPrivateKey* const> keys,
                                       Span<const ByteView> messages, MutableBytes signatures,
                                       const EddsaOptions& options) {
  using S = Steps<Scheme>;
  constexpr std::size_t kPointBytes = sizeof(typename S::Point);
  Require(signatures.size() == messages.size() * Scheme::kSignatureBytes);
  Require(keys.size() == 1 || keys.size() == messages.size());
  const auto key_of = [&](std::size_t index) { return keys[keys.size() == 1 ? 0 : index]; };

  InBatches(messages.size(), [&](std::size_t first, std::size_t count) {
    SecretArray<kMaxBatch * S::kBytes> room;
    const MutableBytes nonces = MutableBytes(room).first(count * S::kBytes);
    for (std::size_t i = 0; i < count; ++i) {
      const ByteView prefix = ByteView(key_of(first + i)->expanded_).last(Scheme::kKeyBytes);
      Copy(S::HashToScalar(options, {prefix, messages[first + i]}), Item(nonces, i, S::kBytes));
    }
    BoundedBytes<kMaxBatch * kPointBytes> commitments(count * kPointBytes);
    S::group().MultiplyGenerator(nonces, commitments);

    for (std::size_t i = 0; i < count; ++i) {
      const EddsaPrivateKey& key = *key_of(first + i);
      const ByteView scalar = ByteView(key.expanded_).first(S::kBytes);
      const MutableBytes signature = Item(signatures, first + i, Scheme::kSignatureBytes);
      const MutableBytes r = signature.first(Scheme::kKeyBytes);
      const MutableBytes encoded_s = signature.last(Scheme::kKeyBytes);
      S::Compress(Item(commitments.view(), i, kPointBytes), r);
      const auto challenge =
          S::HashToScalar(options, {r, key.public_key_.encoded(), messages[first + i]});
      ByteArray<S::kBytes> s;
      S::group().MultiplyAddScalars(challenge, scalar, Item(nonces, i, S::kBytes), s);
      encoded_s[S::kLast] = 0;
      CopyReversed(s, encoded_s.first(S::kBytes));
    }
  });
}

template class EddsaPublicKey<Ed25519>;
template class EddsaPrivateKey<Ed25519>;
template class EddsaPublicKey<Ed448>;
template class EddsaPrivateKey<Ed448>;

std::string_view Ed25519::Kernel() { return curves::kEd25519.kernel(); }
std::string_view Ed448::Kernel() { return curves::kEd448.kernel(); }

}  // namespace mortise::core
