// Where one audit log's lines go: its files in a folder, or else a pipe or a device.
//
//   audit-changes.0000000412.jsonl   full, and named after the number of its last line
//   audit-changes.jsonl              being written
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "server/base/system.h"

namespace mortise::server {

// For one thread at a time.
class AuditFiles {
 public:
  static constexpr std::size_t kMaxLineBytes = 4096;

  // All files together stay within `max_bytes`.
  AuditFiles(std::string path, std::string_view log_name, std::uint64_t max_bytes);

  absl::Status Open();
  // Cuts off what a crash left of a last line, and returns how many bytes that was.
  absl::StatusOr<std::uint64_t> Mend();
  bool is_open() const { return file_.valid(); }
  void Close() { file_ = Descriptor(); }
  const std::string& live_path() const { return live_path_; }

  // What someone else has done to the open file. A collector's pipe is always intact.
  enum class State { kIntact, kGrown, kGone };
  State Inspect() const;

  // The last lines written, of which the first may be incomplete. Empty for a pipe.
  absl::StatusOr<std::string> ReadTail() const;
  // The number in the name of the newest full file, or 0.
  std::uint64_t LastRetired() const;

  // How much one Append should be given. It takes one line in any case.
  std::size_t room() const;
  // Whole or not at all. It waits for a full pipe only briefly.
  absl::Status Append(std::string_view lines);
  absl::Status Sync();

  bool full() const { return is_folder_ && size_ + kMaxLineBytes > file_limit_; }
  // Renames the live file, and leaves none open.
  absl::Status Retire(std::uint64_t last_sequence);
  // The number of the newest full file that there is no room to keep, or 0.
  std::uint64_t Surplus() const;
  void DiscardThrough(std::uint64_t sequence) const;

  // A piece of all files end to end, and the token for the next, which is empty after the last.
  struct Page {
    std::string text;
    std::string next_token;
  };
  absl::StatusOr<Page> Read(const std::string& token) const;

 private:
  absl::Status AppendToPipe(std::string_view lines);
  std::string RetiredPath(std::uint64_t last_sequence) const;
  std::vector<std::uint64_t> ListRetired() const;  // Oldest first.

  const std::string path_;
  const std::string stem_;
  const std::uint64_t file_limit_;
  std::string live_path_;
  Descriptor file_;
  bool is_folder_ = true;
  ino_t inode_ = 0;
  std::uint64_t size_ = 0;
};

}  // namespace mortise::server
