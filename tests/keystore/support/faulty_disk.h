// A disk under SQLite that fills, fails and loses power.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "keystore/storage/vfs_shim.h"

namespace mortise::test {

std::string ReadFile(const std::string& path);
void WriteFile(const std::string& path, const std::string& content);

// The default VFS while it lives. The files are real, but a sync only notes what is now durable,
// which also keeps the tests quick. A step is one create, write, truncate, sync or delete.
class FaultyDisk final : public keystore::VfsShim {
 public:
  enum class State { kHealthy, kFull, kReadOnly, kDead };
  enum class Loss { kNothing, kAllUnsynced, kSomeSectors };

  FaultyDisk() : VfsShim(/*make_default=*/true) {}

  void Set(State state);
  // After `healthy_steps` more steps, the disk is in `state`: for one step, or until Set.
  void FailAfter(int healthy_steps, State state, bool lasting);
  bool has_failed() const { return has_failed_; }
  int steps() const { return steps_; }

  // Undoes what was not durable. No connection may be open.
  void CutPower(Loss loss);

  std::function<void()> on_sync;

 private:
  int Open(const File& file, int flags, int* granted_flags) override;
  int Delete(const char* path, bool sync_directory) override;
  int Write(const File& file, std::int64_t offset, core::ByteView bytes) override;
  int Truncate(const File& file, std::int64_t size) override;
  int Sync(const File& file, int flags) override;

  // Gives SQLITE_OK, or the step's failure: `io_error` unless the disk is full.
  int Step(const char* path, int io_error);
  void MarkDurable(const char* path);

  std::atomic<int> steps_ = 0;
  std::atomic<bool> has_failed_ = false;
  std::atomic<State> state_ = State::kHealthy;

  std::mutex mutex_;
  int countdown_ = -1;
  State next_state_ = State::kHealthy;
  bool lasting_ = false;
  bool records_losses_ = false;
  // For each file with unsynced changes, what is durable: its content, or that it does not exist.
  std::map<std::string, std::optional<std::string>> durable_;
};

}  // namespace mortise::test
