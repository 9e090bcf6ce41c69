#include "tests/keystore/support/faulty_disk.h"

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "tests/support/bytes.h"

namespace mortise::test {

namespace {

// For docs/assurance.md.
struct FaultTally {
  ~FaultTally() {
    if (faults > 0) std::printf("Faults injected: %d\n", faults.load());
  }
  static inline std::atomic<int> faults = 0;
} const fault_tally;

}  // namespace

std::string ReadFile(const std::string& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

void WriteFile(const std::string& path, const std::string& content) {
  std::ofstream(path, std::ios::binary) << content;
}

void FaultyDisk::Set(State state) {
  const std::lock_guard lock(mutex_);
  state_ = state;
  countdown_ = -1;
}

void FaultyDisk::FailAfter(int healthy_steps, State state, bool lasting) {
  const std::lock_guard lock(mutex_);
  has_failed_ = false;
  records_losses_ = true;
  countdown_ = healthy_steps;
  next_state_ = state;
  lasting_ = lasting;
}

void FaultyDisk::CutPower(Loss loss) {
  constexpr std::size_t kSector = 512;
  SeededRandom random(steps_);
  for (const auto& [path, durable] : durable_) {
    if (loss == Loss::kNothing) continue;
    if (loss == Loss::kSomeSectors && std::filesystem::exists(path)) {
      std::string torn = ReadFile(path);
      std::string old = durable.value_or("");
      old.resize(torn.size());
      for (std::size_t at = 0; at < torn.size(); at += kSector) {
        if (random.Below(2) == 0) torn.replace(at, kSector, old, at, kSector);
      }
      WriteFile(path, torn);
    } else if (durable) {
      WriteFile(path, *durable);
    } else {
      std::filesystem::remove(path);
    }
  }
  durable_.clear();
  Set(State::kHealthy);
}

int FaultyDisk::Open(const File& file, int flags, int* granted_flags) {
  if ((flags & SQLITE_OPEN_CREATE) != 0) {
    if (const int code = Step(file.path, SQLITE_CANTOPEN); code != SQLITE_OK) return code;
  }
  if (state_ == State::kReadOnly) flags = (flags & ~SQLITE_OPEN_READWRITE) | SQLITE_OPEN_READONLY;
  return VfsShim::Open(file, flags, granted_flags);
}

int FaultyDisk::Delete(const char* path, bool sync_directory) {
  if (const int code = Step(path, SQLITE_IOERR_DELETE); code != SQLITE_OK) return code;
  if (const int code = VfsShim::Delete(path, false); code != SQLITE_OK) return code;
  if (!sync_directory) return SQLITE_OK;
  if (const int code = Step(path, SQLITE_IOERR_DIR_FSYNC); code != SQLITE_OK) return code;
  MarkDurable(path);
  return SQLITE_OK;
}

int FaultyDisk::Write(const File& file, std::int64_t offset, core::ByteView bytes) {
  const int code = Step(file.path, SQLITE_IOERR_WRITE);
  return code != SQLITE_OK ? code : VfsShim::Write(file, offset, bytes);
}

int FaultyDisk::Truncate(const File& file, std::int64_t size) {
  const int code = Step(file.path, SQLITE_IOERR_TRUNCATE);
  return code != SQLITE_OK ? code : VfsShim::Truncate(file, size);
}

int FaultyDisk::Sync(const File& file, int /*flags*/) {
  if (on_sync) on_sync();
  const int code = Step(file.path, SQLITE_IOERR_FSYNC);
  if (code == SQLITE_OK) MarkDurable(file.path);
  return code;
}

int FaultyDisk::Step(const char* path, int io_error) {
  const std::lock_guard lock(mutex_);
  ++steps_;
  State state = state_;
  const bool is_due = countdown_ == 0;
  countdown_ = std::max(countdown_ - 1, -1);
  if (is_due) {
    has_failed_ = true;
    ++FaultTally::faults;
    state = next_state_;
    if (lasting_) state_ = state;
  }
  if (state != State::kHealthy) return state == State::kFull ? SQLITE_FULL : io_error;
  if (records_losses_ && durable_.count(path) == 0) {
    durable_[path] = std::filesystem::exists(path) ? std::optional(ReadFile(path)) : std::nullopt;
  }
  return SQLITE_OK;
}

void FaultyDisk::MarkDurable(const char* path) {
  const std::lock_guard lock(mutex_);
  durable_.erase(path);
}

}  // namespace mortise::test
