// One store's counter: two indexes in a TPM's memory, which only that store can read or write.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "keystore/custody/header.pb.h"
#include "keystore/records/sealer.h"

namespace mortise::keystore {

// A value is a count (8 bytes, big-endian) and 16 random bytes. A new store's is all zeros.
std::string FirstCounterValue();
std::string NextCounterValue(std::string_view value);
std::uint64_t CountOf(std::string_view value);

// Connects for each use. The indexes are found by the store's id alone, so a copy of the store
// cannot hide that it has a counter. An owner password is needed only to define and to free them.
class TpmCounter {
 public:
  struct Reading {
    std::string value;
    std::vector<std::uint32_t> indexes;  // Never empty. The first holds `value`.
  };

  // `owner_password_file` may be empty.
  TpmCounter(const std::string& tcti, std::string owner_password_file, const Uid& store_id);

  // Nothing, if there is no index, or only such as this store did not define and write.
  absl::StatusOr<std::optional<Reading>> Read(const RootKeys& keys) const;
  // `last` is the index that gave the latest reading its value.
  absl::Status Write(const RootKeys& keys, std::string_view value, std::uint32_t last) const;

  // Whether one of the header's protectors was made with this TPM, since it was last cleared.
  absl::StatusOr<bool> MadeAProtectorOf(const stored::Header& header) const;
  // Replaces whatever indexes the store has. It needs such a protector, as does AddTwin.
  absl::Status Define(const RootKeys& keys, const stored::Header& header,
                      std::string_view value) const;
  // Copies a lone index into a second one.
  absl::Status AddTwin(const RootKeys& keys, const stored::Header& header) const;
  // Gives whether there was an index.
  absl::StatusOr<bool> Free() const;

 private:
  std::string tcti_;
  std::string owner_password_file_;
  std::string label_;
};

}  // namespace mortise::keystore
