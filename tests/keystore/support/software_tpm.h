// A swtpm of the test's own, behind a relay that can lose power at any command.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <string>
#include <thread>

namespace mortise::test {

// Each command has two steps: it reaches the TPM, and its response comes back.
class SoftwareTpm {
 public:
  // `lose_power` is called when the TPM does. It also has none while `has_no_power` says so.
  SoftwareTpm(const std::string& folder, std::function<void()> lose_power,
              std::function<bool()> has_no_power);
  SoftwareTpm(const SoftwareTpm&) = delete;
  SoftwareTpm& operator=(const SoftwareTpm&) = delete;
  ~SoftwareTpm();

  std::string tcti() const { return "swtpm:path=" + relay_path_; }

  // After `healthy_steps` more steps it answers nothing, until Reboot.
  void FailAfter(int healthy_steps) { countdown_ = healthy_steps; }
  bool has_failed() const { return countdown_ == 0 && refused_; }
  // After `healthy_writes`, only the commands that write to its memory fail, until Reboot.
  void WearOut(int healthy_writes = 0) { worn_from_ = writes_ + healthy_writes; }
  // After `healthy_writes`, it loses power during a write, and with it that index.
  void TearAfter(int healthy_writes) { torn_at_ = writes_ + healthy_writes; }
  // As its owner may.
  void RemoveIndex(std::uint32_t index);
  // As after a power cut: it keeps only its non-volatile memory.
  void Reboot();

  int steps() const { return steps_; }
  int writes() const { return writes_; }

 private:
  void Relay();
  bool Step();

  const std::string path_;
  const std::string relay_path_;
  const std::function<void()> lose_power_;
  const std::function<bool()> has_no_power_;
  pid_t process_ = 0;
  int listener_ = -1;
  std::atomic<int> countdown_ = -1;
  std::atomic<bool> refused_ = false;
  std::atomic<int> worn_from_ = INT32_MAX;
  std::atomic<int> torn_at_ = -1;
  std::atomic<int> steps_ = 0;
  std::atomic<int> writes_ = 0;
  std::thread relay_;
};

}  // namespace mortise::test
