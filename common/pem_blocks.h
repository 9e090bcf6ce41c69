// Finds the blocks of a PEM file, and accounts for every other byte. TLS libraries skip whatever
// they do not expect in such a file, and that may be a revocation.
#pragma once

#include <string_view>
#include <vector>

namespace mortise::common {

struct PemBlock {
  std::string_view label;  // "X509 CRL". Printable, and short enough for a message.
  std::string_view text;   // From the first dash to the last. Its base64 has not been checked.

  bool IsCertificate() const { return label == "CERTIFICATE" || label == "X509 CERTIFICATE"; }
};

// Text between the blocks is a comment.
struct PemBlocks {
  std::vector<PemBlock> whole;
  bool has_damaged_block = false;  // One lacks its first or last line, or is commented out.
  bool has_binary = false;         // Outside the blocks: DER or UTF-16, for example.
};

PemBlocks FindPemBlocks(std::string_view file);

}  // namespace mortise::common
