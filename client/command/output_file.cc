#include "client/command/output_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/command/outcome.h"
#include "common/file_rule.h"
#include "core/host/status_macros.h"

namespace mortise::cli {
namespace {

constexpr char kOwnDescriptors[] = "/proc/self/fd/";

// A signal mask would not do, since gRPC's threads have their own.
class IgnoredSignals {
 public:
  IgnoredSignals() {
    for (auto& [number, handler] : handlers_) handler = std::signal(number, SIG_IGN);
  }
  IgnoredSignals(const IgnoredSignals&) = delete;
  ~IgnoredSignals() {
    for (const auto& [number, handler] : handlers_) std::signal(number, handler);
  }

 private:
  std::array<std::pair<int, sighandler_t>, 5> handlers_ = {
      {{SIGHUP, {}}, {SIGINT, {}}, {SIGPIPE, {}}, {SIGQUIT, {}}, {SIGTERM, {}}}};
};

// False, with errno EEXIST, if `to` is taken.
bool RenameToFreeName(const std::string& from, const std::string& to) {
  if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return true;
  // NFS lacks the flag.
  return errno == EINVAL && link(from.c_str(), to.c_str()) == 0 && unlink(from.c_str()) == 0;
}

absl::StatusOr<std::string> RenameToFirstFreeName(const std::string& from,
                                                  const std::string& stem) {
  for (int number = 1;; ++number) {
    std::string name = number == 1 ? stem : absl::StrCat(stem, "-", number);
    if (RenameToFreeName(from, name)) return name;
    if (errno != EEXIST) return FileError("write", name, errno);
  }
}

}  // namespace

absl::StatusOr<OutputFile> OutputFile::Create(const std::string& path, Secrecy secrecy) {
  ASSIGN_OR_RETURN(Destination place, common::AdmitOutput(path));
  OutputFile file(std::move(place));
  if (path == "-") {
    file.fd_ = dup(STDOUT_FILENO);
  } else if (file.is_file()) {
    file.OpenBesideTarget();
  } else {
    file.fd_ = open(path.c_str(), O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
  }
  if (file.fd_ < 0) return FileError("write", file.place_.name, errno);
  if (file.is_file()) RETURN_IF_ERROR(SetAccess(file.fd_, file.place_, secrecy));
  return file;
}

// Without a name where the file system allows it, so that not even a kill leaves a piece behind.
void OutputFile::OpenBesideTarget() {
  if (access(kOwnDescriptors, X_OK) == 0) {
    fd_ = open(place_.folder().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
    if (fd_ >= 0) return;
  }
  std::string temporary = place_.folder() / ".mortise-XXXXXX";
  fd_ = mkostemp(temporary.data(), O_CLOEXEC);  // With mode 0600.
  if (fd_ >= 0) temporary_ = temporary;
}

OutputFile::OutputFile(OutputFile&& other) noexcept
    : fd_(std::exchange(other.fd_, -1)),
      place_(std::move(other.place_)),
      temporary_(std::exchange(other.temporary_, "")) {}

OutputFile::~OutputFile() {
  if (fd_ >= 0) close(fd_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

bool OutputFile::IsTerminal() const { return isatty(fd_) != 0; }

absl::Status OutputFile::Write(const std::string& bytes) {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t wrote = TEMP_FAILURE_RETRY(write(fd_, &bytes[done], bytes.size() - done));
    if (wrote < 0) return FileError("write", place_.name, errno);
    done += static_cast<std::size_t>(wrote);
  }
  return absl::OkStatus();
}

// The file needs a temporary name because a link cannot replace the target, as a rename can.
absl::Status OutputFile::SyncAndName() {
  if (fsync(fd_) != 0) return FileError("write", place_.name, errno);
  const std::string self = absl::StrCat(kOwnDescriptors, fd_);
  for (int attempt = 0; temporary_.empty(); ++attempt) {
    const std::string name = place_.folder() / absl::StrCat(".mortise-", getpid(), "-", attempt);
    if (linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0) {
      temporary_ = name;
    } else if (errno != EEXIST) {
      return FileError("write", place_.name, errno);
    }
  }
  return absl::OkStatus();
}

// A folder may be writable and not readable; the file is whole in any case.
void OutputFile::SyncFolder() const {
  if (const int folder = open(place_.folder().c_str(), O_RDONLY | O_CLOEXEC); folder >= 0) {
    fsync(folder);
    close(folder);
  }
}

absl::Status OutputFile::Commit() {
  if (!is_file()) return absl::OkStatus();
  RETURN_IF_ERROR(SyncAndName());
  if (std::rename(temporary_.c_str(), place_.target.c_str()) != 0) {
    return FileError("write", place_.name, errno);
  }
  temporary_.clear();
  SyncFolder();
  return absl::OkStatus();
}

absl::StatusOr<std::string> OutputFile::CommitBeside(const std::string& suffix) {
  RETURN_IF_ERROR(SyncAndName());
  ASSIGN_OR_RETURN(std::string name,
                   RenameToFirstFreeName(temporary_, place_.target.native() + suffix));
  temporary_.clear();
  SyncFolder();
  return name;
}

absl::StatusOr<std::string> OutputFile::CommitKeepingOld(const std::string& suffix) {
  RETURN_IF_ERROR(SyncAndName());
  const IgnoredSignals until_both_have_names;
  ASSIGN_OR_RETURN(std::string name,
                   RenameToFirstFreeName(place_.target, place_.target.native() + suffix));
  SyncFolder();
  absl::Status committed = Commit();
  if (committed.ok()) return name;
  RenameToFreeName(name, place_.target);
  return committed;
}

// The old file lives on under the temporary name, so even a power cut between two outputs loses
// nothing.
absl::Status OutputFile::SwapIn() {
  RETURN_IF_ERROR(SyncAndName());
  const char* const target = place_.target.c_str();
  if (!place_.existing) {
    if (!RenameToFreeName(temporary_, target)) {
      if (errno != EEXIST) return FileError("write", place_.name, errno);
      return absl::AlreadyExistsError(place_.name + " was made meanwhile, and is left alone");
    }
    temporary_.clear();
  } else if (renameat2(AT_FDCWD, temporary_.c_str(), AT_FDCWD, target, RENAME_EXCHANGE) != 0) {
    // Some file systems, such as NFS, cannot exchange names.
    return errno == EINVAL ? Commit() : FileError("write", place_.name, errno);
  }
  SyncFolder();
  return absl::OkStatus();
}

void OutputFile::SwapBack() {
  if (!place_.existing) unlink(place_.target.c_str());
  // If this fails too, the old file must not be deleted.
  if (!temporary_.empty())
    std::rename(std::exchange(temporary_, "").c_str(), place_.target.c_str());
  SyncFolder();
}

absl::Status OutputFile::CommitTogether(const std::vector<Whole>& outputs) {
  for (const auto& [file, bytes] : outputs) {
    if (!file->is_file()) continue;
    RETURN_IF_ERROR(file->Write(*bytes));
    if (fsync(file->fd_) != 0) return FileError("write", file->place_.name, errno);
  }
  std::optional<IgnoredSignals> until_all_or_none;
  std::vector<OutputFile*> swapped;
  for (const auto& [file, bytes] : outputs) {
    if (file->is_file() && !until_all_or_none) until_all_or_none.emplace();
    absl::Status status = file->is_file() ? file->SwapIn() : file->Write(*bytes);
    if (!status.ok()) {
      for (OutputFile* earlier : swapped) earlier->SwapBack();
      return status;
    }
    if (file->is_file()) swapped.push_back(file);
  }
  for (OutputFile* file : swapped) {
    if (!file->temporary_.empty()) unlink(std::exchange(file->temporary_, "").c_str());
  }
  return absl::OkStatus();
}

absl::Status WriteFile(const std::string& path, const std::string& bytes, Secrecy secrecy) {
  ASSIGN_OR_RETURN(OutputFile file, OutputFile::Create(path, secrecy));
  RETURN_IF_ERROR(file.Write(bytes));
  return file.Commit();
}

}  // namespace mortise::cli
