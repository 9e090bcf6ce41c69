#include "server/audit/files.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <climits>
#include <filesystem>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "keystore/base/reasons.h"
#include "keystore/storage/files.h"

namespace mortise::server {
namespace {

static_assert(AuditFiles::kMaxLineBytes <= PIPE_BUF);

constexpr char kAuditExtension[] = ".jsonl";
constexpr std::uint64_t kRetiredFiles = 3;
constexpr std::size_t kAuditChunkBytes = 64 << 10;

absl::StatusOr<std::string> ReadAt(const Descriptor& file, const std::string& path,
                                   std::uint64_t offset, std::size_t count) {
  std::string text(count, '\0');
  const ssize_t got = pread(file.number(), text.data(), count, static_cast<off_t>(offset));
  if (got < 0) return SystemError("cannot read ", path);
  text.resize(got);
  return text;
}

absl::StatusOr<std::string> ReadEnd(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  struct stat status{};
  if (!file.valid() || fstat(file.number(), &status) != 0) return SystemError("cannot read ", path);
  const std::size_t count = std::min<std::uint64_t>(status.st_size, kAuditChunkBytes);
  return ReadAt(file, path, status.st_size - count, count);
}

}  // namespace

// A new file's first line announces the removal of the oldest, so a line's room is kept spare.
AuditFiles::AuditFiles(std::string path, std::string_view log_name, std::uint64_t max_bytes)
    : path_(std::move(path)),
      stem_(Concat("audit-", log_name)),
      file_limit_((max_bytes - kMaxLineBytes) / (kRetiredFiles + 1)) {}

absl::Status AuditFiles::Open() {
  struct stat status{};
  is_folder_ = stat(path_.c_str(), &status) != 0 || S_ISDIR(status.st_mode);
  if (!is_folder_) {
    live_path_ = path_;
    if (!S_ISFIFO(status.st_mode) && !S_ISCHR(status.st_mode)) {
      return Error(reason::kSystemError, path_, " is not a folder or a pipe: see audit.path");
    }
    file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
    size_ = 0;
    if (file_.valid()) return absl::OkStatus();
    return errno == ENXIO ? Error(reason::kSystemError, "nothing reads the pipe ", path_)
                          : SystemError("cannot open ", path_);
  }

  live_path_ = Concat(path_, "/", stem_, kAuditExtension);
  RETURN_IF_ERROR(keystore::MakeDirectories(path_));
  Descriptor file(
      open(live_path_.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0600));
  if (!file.valid() || fstat(file.number(), &status) != 0) {
    return SystemError("cannot open ", live_path_);
  }
  if (!S_ISREG(status.st_mode)) return Error(reason::kSystemError, live_path_, " is not a file");
  if (flock(file.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    return Error(reason::kSystemError, "another daemon writes ", live_path_, ": see audit.path");
  }
  if (status.st_size == 0) keystore::TrySync(live_path_);  // Its name, that is.
  file_ = std::move(file);
  inode_ = status.st_ino;
  size_ = status.st_size;
  return absl::OkStatus();
}

absl::StatusOr<std::uint64_t> AuditFiles::Mend() {
  if (size_ == 0) return 0;
  std::uint64_t size = size_;
  const Descriptor reader(open(live_path_.c_str(), O_RDONLY | O_CLOEXEC));
  for (std::size_t line_end = std::string::npos; size > 0 && line_end == std::string::npos;) {
    const std::size_t count = std::min<std::uint64_t>(size, kAuditChunkBytes);
    ASSIGN_OR_RETURN(const std::string end, ReadAt(reader, live_path_, size - count, count));
    line_end = end.rfind('\n');
    size -= count - (line_end + 1);
  }
  if (size < size_ && ftruncate(file_.number(), static_cast<off_t>(size)) != 0) {
    return SystemError("cannot mend ", live_path_);
  }
  return std::exchange(size_, size) - size;
}

AuditFiles::State AuditFiles::Inspect() const {
  if (!is_folder_) return State::kIntact;
  struct stat status{};
  if (stat(live_path_.c_str(), &status) != 0) {
    return errno == ENOENT || errno == ENOTDIR ? State::kGone : State::kIntact;
  }
  const std::uint64_t size = status.st_size;
  if (status.st_ino != inode_ || size < size_) return State::kGone;
  return size > size_ ? State::kGrown : State::kIntact;
}

absl::StatusOr<std::string> AuditFiles::ReadTail() const {
  if (size_ > 0) return ReadEnd(live_path_);
  const std::uint64_t last = is_folder_ ? LastRetired() : 0;
  return last == 0 ? std::string() : ReadEnd(RetiredPath(last));
}

std::uint64_t AuditFiles::LastRetired() const {
  const std::vector<std::uint64_t> retired = ListRetired();
  return retired.empty() ? 0 : retired.back();
}

std::size_t AuditFiles::room() const {
  if (!is_folder_) return PIPE_BUF;
  return std::min<std::uint64_t>(kAuditChunkBytes, file_limit_ - std::min(size_, file_limit_));
}

absl::Status AuditFiles::Append(std::string_view lines) {
  if (!is_folder_) return AppendToPipe(lines);
  for (std::string_view rest = lines; !rest.empty();) {
    const ssize_t wrote = TEMP_FAILURE_RETRY(write(file_.number(), rest.data(), rest.size()));
    if (wrote < 0) {
      absl::Status failure = SystemError("cannot write ", live_path_);
      // If this fails too, Mend cuts the piece off.
      if (rest.size() < lines.size() && ftruncate(file_.number(), static_cast<off_t>(size_)) != 0) {
        Close();
      }
      return failure;
    }
    rest.remove_prefix(wrote);
  }
  size_ += lines.size();
  return absl::OkStatus();
}

absl::Status AuditFiles::AppendToPipe(std::string_view lines) {
  constexpr int kPatienceMilliseconds = 250;
  pollfd pipe{file_.number(), POLLOUT, 0};
  // The other log shares the pipe, and may take the room that poll saw.
  while (write(file_.number(), lines.data(), lines.size()) < 0) {
    if (errno != EAGAIN && errno != EINTR) {
      absl::Status failure = SystemError("cannot write ", path_);
      Close();  // A collector that starts again may make a new pipe.
      return failure;
    }
    if (poll(&pipe, 1, kPatienceMilliseconds) == 0) {
      return Error(reason::kSystemError, "the pipe ", path_, " is full, and is not being read");
    }
  }
  return absl::OkStatus();
}

absl::Status AuditFiles::Sync() {
  if (!is_folder_ || fdatasync(file_.number()) == 0) return absl::OkStatus();
  return SystemError("cannot sync ", live_path_);
}

absl::Status AuditFiles::Retire(std::uint64_t last_sequence) {
  RETURN_IF_ERROR(Sync());
  if (std::rename(live_path_.c_str(), RetiredPath(last_sequence).c_str()) != 0) {
    return SystemError("cannot rename ", live_path_);
  }
  Close();
  return absl::OkStatus();
}

// By size and not by count, since the limit may have been another when they were written.
std::uint64_t AuditFiles::Surplus() const {
  const std::vector<std::uint64_t> retired = ListRetired();
  std::uint64_t total = 0;
  for (auto newest = retired.rbegin(); newest != retired.rend(); ++newest) {
    struct stat status{};
    if (stat(RetiredPath(*newest).c_str(), &status) == 0) total += status.st_size;
    if (total > kRetiredFiles * file_limit_) return *newest;
  }
  return 0;
}

void AuditFiles::DiscardThrough(std::uint64_t sequence) const {
  for (const std::uint64_t last : ListRetired()) {
    if (last <= sequence) unlink(RetiredPath(last).c_str());
  }
}

// The token says "in the file after the one that ends at line N, at this offset", which stays true
// when that file is retired. The inode shows if it has been discarded.
absl::StatusOr<AuditFiles::Page> AuditFiles::Read(const std::string& token) const {
  constexpr std::size_t kPageBytes = 256 << 10;
  if (!is_folder_) {
    return Error(reason::kAuditNotKept, "the audit log goes to ", path_,
                 ", so the daemon has no copy: name the collector's files");
  }
  std::uint64_t after = 0, offset = 0, inode = 0;
  const std::vector<absl::string_view> parts = absl::StrSplit(token, '-');
  if (!token.empty() && !(parts.size() == 3 && absl::SimpleAtoi(parts[0], &after) &&
                          absl::SimpleAtoi(parts[1], &offset) && offset <= INT64_MAX / 2 &&
                          absl::SimpleAtoi(parts[2], &inode))) {
    return Error(keystore::reason::kInvalidArgument, "page_token is not one that this call gave");
  }
  const std::vector<std::uint64_t> retired = ListRetired();
  const auto next = std::upper_bound(retired.begin(), retired.end(), after);
  const std::string path = next == retired.end() ? live_path_ : RetiredPath(*next);
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  struct stat status{};
  if (!file.valid() || fstat(file.number(), &status) != 0) return SystemError("cannot read ", path);
  if (offset > 0 && inode != status.st_ino) {
    return Error(reason::kAuditMovedOn,
                 "the audit log's file was discarded while it was being "
                 "read: try again, or raise audit.max_mib");
  }
  Page page;
  ASSIGN_OR_RETURN(page.text, ReadAt(file, path, offset, kPageBytes));
  if (page.text.size() == kPageBytes) {
    page.next_token = Concat(after, "-", offset + kPageBytes, "-", status.st_ino);
  } else if (next != retired.end()) {
    page.next_token = Concat(*next, "-0-0");
  }
  return page;
}

std::string AuditFiles::RetiredPath(std::uint64_t last_sequence) const {
  return Concat(path_, "/", stem_, ".", absl::Dec(last_sequence, absl::kZeroPad10),
                kAuditExtension);
}

std::vector<std::uint64_t> AuditFiles::ListRetired() const {
  std::vector<std::uint64_t> numbers;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(path_, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    absl::string_view digits = name;
    std::uint64_t number = 0;
    if (absl::ConsumePrefix(&digits, stem_ + ".") &&
        absl::ConsumeSuffix(&digits, kAuditExtension) && absl::SimpleAtoi(digits, &number)) {
      numbers.push_back(number);
    }
  }
  std::sort(numbers.begin(), numbers.end());
  return numbers;
}

}  // namespace mortise::server
