// Keeps work away from a sealed store, and a seal away from work in progress.
#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <vector>

#include "absl/status/status.h"

namespace mortise::keystore {

// For whatever keeps secrets in memory. Both run with the root key at hand and no pass out.
class SealListener {
 public:
  virtual void OnUnseal() {}
  // Wipes them all. It may write to the store first.
  virtual void OnSeal() = 0;

 protected:
  ~SealListener() = default;
};

// Starts closed. Passing costs two atomic steps on a counter that few other threads share.
class SealGate {
 public:
  // While one is held, the store stays unsealed. It is false if the gate was closed.
  class [[nodiscard]] Pass {
   public:
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;
    ~Pass() {
      if (count_ != nullptr) --*count_;
    }
    explicit operator bool() const { return count_ != nullptr; }

   private:
    friend class SealGate;
    explicit Pass(std::atomic<int>* count) : count_(count) {}
    std::atomic<int>* count_;
  };

  Pass Enter();
  // Long work under a pass looks here now and then, and gives up when a seal is waiting for it.
  bool is_open() const { return open_; }

  // Calls OnUnseal at once if the gate is open. Listeners are told of an unseal in the order in
  // which they were added, and of a seal in reverse. Call neither with a pass in hand.
  void AddListener(SealListener& listener);
  void RemoveListener(SealListener& listener);

  // For Custody. Close waits for every pass to come back.
  void Open();
  void Close();

 private:
  struct alignas(128) Counter {
    std::atomic<int> passes = 0;
  };

  std::array<Counter, 16> counters_;
  alignas(128) std::atomic<bool> open_ = false;
  std::mutex mutex_;  // Guards the listeners, and changes of open_.
  std::vector<SealListener*> listeners_;
};

// What a call that finds the gate closed is told.
absl::Status SealedError();

}  // namespace mortise::keystore
