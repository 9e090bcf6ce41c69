#include "keystore/records/roster_node.h"

#include <utility>

namespace mortise::keystore {
namespace {

constexpr std::size_t kLinkDigestBytes = 32;

}  // namespace

std::optional<NodeLink> NodeLink::Parse(std::string_view bytes) {
  if (bytes.size() != kLinkDigestBytes + sizeof(id)) return std::nullopt;
  const auto number = core::LoadBigEndian<std::uint64_t>(&core::AsBytes(bytes)[kLinkDigestBytes]);
  return NodeLink{std::string(bytes.substr(0, kLinkDigestBytes)),
                  static_cast<std::int64_t>(number)};
}

std::string NodeLink::Serialize() const {
  return digest + NumberBytes(static_cast<std::uint64_t>(id));
}

std::shared_ptr<const ParsedNode> ParsedNode::Parse(std::string bytes) {
  if (bytes.size() < 2) return nullptr;
  const auto node = std::make_shared<ParsedNode>();
  node->bytes_ = std::move(bytes);
  for (core::ByteView rest = core::AsBytes(node->bytes_).subspan(1); !rest.empty();) {
    const std::optional<core::ByteView> name = TakeField<std::uint16_t>(rest);
    const std::optional<core::ByteView> value = TakeField<std::uint16_t>(rest);
    if (!name || !value ||
        (!node->entries_.empty() && core::AsText(*name) <= node->entries_.back().name) ||
        (node->level() > 0 && value->size() != kLinkDigestBytes + sizeof(NodeLink::id))) {
      return nullptr;
    }
    node->entries_.push_back({core::AsText(*name), core::AsText(*value)});
  }
  return node;
}

std::string ParsedNode::Serialize(int level, const Entry* begin, const Entry* end) {
  std::string bytes(1, static_cast<char>(level));
  for (const Entry* entry = begin; entry != end; ++entry) {
    AppendField<std::uint16_t>(core::AsBytes(entry->name), bytes);
    AppendField<std::uint16_t>(core::AsBytes(entry->value), bytes);
  }
  return bytes;
}

}  // namespace mortise::keystore
