#include "keystore/storage/reserve.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <string>

namespace mortise::keystore {
namespace {

// 62 pages with their checksums. One login changes about 20 in a store of 100,000 keys.
constexpr ssize_t kReserveBytes = 256 << 10;

}  // namespace

void JournalReserve::Keep() {
  if (Exists(file_)) {
    if (state_ != State::kBlank) MakeBlank(0);
    return;
  }
  // Do not take the last of the disk's room for the reserve.
  if (FreeBytes(file_.parent_path()).value_or(UINT64_MAX) < 2 * kReserveBytes) return;
  if (!MakeBlank(O_CREAT | O_EXCL)) unlink(file_.c_str());
}

bool JournalReserve::Lend() {
  if (!MakeBlank(0) || link(file_.c_str(), journal_.c_str()) != 0) return false;
  state_ = State::kLent;
  return true;
}

void JournalReserve::WipeIfLent() {
  if (state_ == State::kLent) MakeBlank(0);
}

bool JournalReserve::MakeBlank(int open_flags) {
  const Descriptor file(open(file_.c_str(), O_RDWR | O_NOFOLLOW | O_CLOEXEC | open_flags, 0600));
  struct stat status{};
  if (!file.valid() || fstat(file.number(), &status) != 0) return false;
  if (status.st_nlink != 1) {
    state_ = State::kLent;
    return false;
  }
  const std::string zeros(kReserveBytes, '\0');
  std::string content(kReserveBytes, '\0');
  const bool is_blank = status.st_size == kReserveBytes &&
                        pread(file.number(), content.data(), content.size(), 0) == kReserveBytes &&
                        content == zeros;
  // First make the journal's removal durable. If a power cut brought back a half-wiped journal,
  // SQLite would roll back half of a change.
  if (!is_blank &&
      (!SyncDirectory(file_.parent_path()).ok() || ftruncate(file.number(), kReserveBytes) != 0 ||
       pwrite(file.number(), zeros.data(), zeros.size(), 0) != kReserveBytes ||
       fsync(file.number()) != 0)) {
    return false;
  }
  state_ = State::kBlank;
  return true;
}

}  // namespace mortise::keystore
