// The files that commands write. "-" is standard output.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/command/file_access.h"
#include "common/destination.h"

namespace mortise::cli {

// Takes the place of the old file at Commit, whole and durable, or else leaves no trace. A pipe, a
// device or a file that the shell has opened is simply written to.
class OutputFile {
 public:
  // Fails if the rule in common/file_rule.h forbids the place.
  static absl::StatusOr<OutputFile> Create(const std::string& path, Secrecy secrecy);
  OutputFile(OutputFile&& other) noexcept;
  ~OutputFile();

  const Destination& place() const { return place_; }
  bool IsTerminal() const;
  absl::Status Write(const std::string& bytes);
  absl::Status Commit();

  // These two are for a regular file, and replace nothing. They give the name that they chose:
  // the file's own with `suffix`, and with "-2", "-3" and so on if that is taken.
  //
  // Commits under the other name, and leaves the old file alone.
  absl::StatusOr<std::string> CommitBeside(const std::string& suffix);
  // Moves the old file to the other name, and commits.
  absl::StatusOr<std::string> CommitKeepingOld(const std::string& suffix);

  struct Whole {
    OutputFile* file;
    const std::string* bytes;
  };
  // Writes and commits outputs that are useless apart. They appear in order, and if one fails, the
  // files before it are put back. Signals are ignored from the first file's appearance to the end,
  // so only the first output may be long enough to wait for a pipe.
  static absl::Status CommitTogether(const std::vector<Whole>& outputs);

 private:
  explicit OutputFile(Destination place) : place_(std::move(place)) {}
  bool is_file() const { return place_.kind == Destination::Kind::kFile; }
  void OpenBesideTarget();
  absl::Status SyncAndName();
  absl::Status SwapIn();
  void SwapBack();
  void SyncFolder() const;

  int fd_ = -1;
  Destination place_;
  // Empty while the file has no name. After SwapIn it names the old file, if that could be kept.
  std::string temporary_;
};

absl::Status WriteFile(const std::string& path, const std::string& bytes, Secrecy secrecy);

}  // namespace mortise::cli
