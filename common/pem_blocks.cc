#include "common/pem_blocks.h"

#include <algorithm>
#include <optional>
#include <string>

#include "common/text.h"

namespace mortise::common {
namespace {

constexpr std::string_view kDashes = "-----";
constexpr std::string_view kBegin = "-----BEGIN ";
constexpr std::size_t kMaxLabelBytes = 64;

bool IsControl(char c) { return static_cast<unsigned char>(c) < ' ' && (c < '\t' || c > '\r'); }
bool IsPrintable(char c) { return c >= ' ' && c <= '~'; }

// `text` starts with kBegin.
std::optional<PemBlock> LeadingBlock(std::string_view text) {
  const std::size_t label_end = text.find(kDashes, kBegin.size());
  if (label_end > kBegin.size() + kMaxLabelBytes) return std::nullopt;
  const std::string_view label = text.substr(kBegin.size(), label_end - kBegin.size());
  if (!std::all_of(label.begin(), label.end(), IsPrintable)) return std::nullopt;
  const std::string last_line = "-----END " + std::string(label) + "-----";
  const std::size_t end = text.find(kDashes, label_end + kDashes.size());
  if (end == text.npos || text.substr(end, last_line.size()) != last_line) return std::nullopt;
  return PemBlock{label, text.substr(0, end + last_line.size())};
}

}  // namespace

PemBlocks FindPemBlocks(std::string_view file) {
  PemBlocks blocks;
  // Some tools write a C string's terminator too.
  if (!file.empty() && file.back() == '\0') file.remove_suffix(1);
  while (true) {
    const std::string_view comment = file.substr(0, file.find(kBegin));
    blocks.has_binary |= std::any_of(comment.begin(), comment.end(), IsControl);
    blocks.has_damaged_block |=
        comment.find("-BEGIN ") != comment.npos || comment.find("-END ") != comment.npos;
    file.remove_prefix(comment.size());
    if (file.empty()) return blocks;

    const std::string_view indent = comment.substr(comment.rfind('\n') + 1);
    const std::optional<PemBlock> block = LeadingBlock(file);
    if (block && (indent.empty() || indent == kByteOrderMark)) {
      blocks.whole.push_back(*block);
    } else {
      blocks.has_damaged_block = true;
    }
    file.remove_prefix(block ? block->text.size() : kBegin.size());
  }
}

}  // namespace mortise::common
