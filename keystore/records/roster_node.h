// One node of the roster, as it is stored.
//
//   level (1) | entries
//   entry:  length (2) | name | length (2) | value
//
// Entries are in order of name. At level 0 they are the roster's own. Above, an entry has the first
// name below a child, and a link to that child.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include "keystore/base/bytes.h"

namespace mortise::keystore {

// Stored as the child's digest (32), then its id (8).
struct NodeLink {
  static std::optional<NodeLink> Parse(std::string_view bytes);
  std::string Serialize() const;

  std::string digest;
  std::int64_t id;
};

// Immutable. Its entries are views of its own bytes.
class ParsedNode {
 public:
  struct Entry {
    std::string_view name;
    std::string_view value;
  };
  static constexpr std::size_t kEntryOverhead = 4;

  // Null unless it has entries, in order, and its links are well formed.
  static std::shared_ptr<const ParsedNode> Parse(std::string bytes);
  // Each name and value is under 64 KiB.
  static std::string Serialize(int level, const Entry* begin, const Entry* end);

  int level() const { return static_cast<unsigned char>(bytes_[0]); }
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::string bytes_;
  std::vector<Entry> entries_;
};

}  // namespace mortise::keystore
