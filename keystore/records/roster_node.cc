#include "keystore/records/roster_node.h"

#include <utility>

#include "core/hash/hash.h"

namespace mortise::keystore {
namespace {

constexpr std::size_t kLinkDigestBytes = 32;

void AppendNodeField(std::string_view field, std::string& out) {
  core::Require(field.size() <= UINT16_MAX);
  core::ByteArray<2> length;
  core::StoreBigEndian(static_cast<std::uint16_t>(field.size()), length.data());
  out.append(core::AsText(length)).append(field);
}

std::optional<std::string_view> TakeNodeField(std::string_view& rest) {
  if (rest.size() < 2) return std::nullopt;
  const std::size_t length = core::LoadBigEndian<std::uint16_t>(core::AsBytes(rest).data());
  if (length > rest.size() - 2) return std::nullopt;
  const std::string_view field = rest.substr(2, length);
  rest.remove_prefix(2 + length);
  return field;
}

}  // namespace

std::string DigestOf(std::string_view bytes) {
  std::string digest(kLinkDigestBytes, '\0');
  core::Digest(core::HashId::kSha256, core::AsBytes(bytes), core::AsMutableBytes(digest));
  return digest;
}

std::optional<NodeLink> NodeLink::Parse(std::string_view bytes) {
  if (bytes.size() != kLinkDigestBytes + sizeof(id)) return std::nullopt;
  const auto number = core::LoadBigEndian<std::uint64_t>(&core::AsBytes(bytes)[kLinkDigestBytes]);
  return NodeLink{std::string(bytes.substr(0, kLinkDigestBytes)),
                  static_cast<std::int64_t>(number)};
}

std::string NodeLink::Serialize() const {
  core::ByteArray<sizeof id> number;
  core::StoreBigEndian(static_cast<std::uint64_t>(id), number.data());
  return std::string(digest).append(core::AsText(number));
}

std::shared_ptr<const ParsedNode> ParsedNode::Parse(std::string bytes) {
  if (bytes.size() < 2) return nullptr;
  const auto node = std::make_shared<ParsedNode>();
  node->bytes_ = std::move(bytes);
  for (std::string_view rest = std::string_view(node->bytes_).substr(1); !rest.empty();) {
    const std::optional<std::string_view> name = TakeNodeField(rest);
    const std::optional<std::string_view> value = TakeNodeField(rest);
    if (!name || !value || (!node->entries_.empty() && *name <= node->entries_.back().name) ||
        (node->level() > 0 && value->size() != kLinkDigestBytes + sizeof(NodeLink::id))) {
      return nullptr;
    }
    node->entries_.push_back({*name, *value});
  }
  return node;
}

std::string ParsedNode::Serialize(int level, const Entry* begin, const Entry* end) {
  std::string bytes(1, static_cast<char>(level));
  for (const Entry* entry = begin; entry != end; ++entry) {
    AppendNodeField(entry->name, bytes);
    AppendNodeField(entry->value, bytes);
  }
  return bytes;
}

}  // namespace mortise::keystore
