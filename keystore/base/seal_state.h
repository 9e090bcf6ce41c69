// Keeps work away from a sealed store, and a seal away from work in progress.
#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <vector>

#include "absl/status/status.h"

namespace mortise::keystore {

// For whatever keeps secrets in memory. Both run with the root key at hand and no hold taken.
class SealListener {
 public:
  virtual void OnUnseal() {}
  // Wipes them all. It may write to the store first.
  virtual void OnSeal() = 0;

 protected:
  ~SealListener() = default;
};

// Starts sealed. A hold costs two atomic steps on a counter that few other threads share.
class SealState {
 public:
  // While one lives, the store stays unsealed. It is false if the store was sealed.
  class [[nodiscard]] Hold {
   public:
    Hold(const Hold&) = delete;
    Hold& operator=(const Hold&) = delete;
    ~Hold() {
      if (count_ != nullptr) --*count_;
    }
    explicit operator bool() const { return count_ != nullptr; }

   private:
    friend class SealState;
    explicit Hold(std::atomic<int>* count) : count_(count) {}
    std::atomic<int>* count_;
  };

  Hold HoldUnsealed();
  // Long work under a hold looks here now and then, and gives up when a seal is waiting for it.
  bool is_unsealed() const { return unsealed_; }

  // Calls OnUnseal at once if the store is unsealed. Listeners are told of an unseal in the order
  // in which they were added, and of a seal in reverse. Call neither with a hold in hand.
  void AddListener(SealListener& listener);
  void RemoveListener(SealListener& listener);

  // For Custody. Close waits for every hold to end.
  void Open();
  void Close();

 private:
  struct alignas(128) Counter {
    std::atomic<int> holds = 0;
  };

  std::array<Counter, 16> counters_;
  alignas(128) std::atomic<bool> unsealed_ = false;
  std::mutex mutex_;  // Guards the listeners, and changes of unsealed_.
  std::vector<SealListener*> listeners_;
};

// What a call that finds the store sealed is told.
absl::Status SealedError();

}  // namespace mortise::keystore
