// Keeps one replica abreast of what the others change.
//
// It polls, and so has no notification to lose. A poll that began at time t has seen every change
// acknowledged before t, and lets the cache serve until t + Options::max_stale_seconds. That is the
// bound on how long a disabled key can go on working.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>

#include "keystore/keyring/keyring.h"
#include "keystore/storage/sharing.h"

namespace mortise::keystore {

class Custody;

class Follower {
 public:
  // The store must be shared.
  Follower(Keyring& keyring, Custody& custody) : keyring_(keyring), custody_(custody) {}
  ~Follower();

  // Polls once, and if that succeeds goes on in a thread.
  absl::Status Start();

  // `watcher` is told now, and whenever the answer changes, whether the replica is stale. An empty
  // one ends that.
  void Watch(std::function<void(bool stale)> watcher);
  std::uint64_t pending_challenges() const { return pending_challenges_; }
  bool standby_lost() const { return standby_lost_; }

 private:
  absl::Status Poll();
  absl::Status Apply(const Sharing::News& news);
  void AnnounceStandby(bool lost);
  void Announce(const absl::Status& last_poll);

  Keyring& keyring_;
  Custody& custody_;
  std::atomic<std::uint64_t> pending_challenges_ = 0;
  std::atomic<bool> standby_lost_ = false;

  std::mutex watcher_mutex_;  // Guards the next two.
  std::function<void(bool stale)> watcher_;
  bool stale_ = false;

  std::thread thread_;
};

}  // namespace mortise::keystore
