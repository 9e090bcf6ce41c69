// Sessions that are kept between uses.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "keystore/base/status.h"
#include "keystore/storage/postgres/server.h"
#include "keystore/storage/postgres/session.h"

namespace mortise::keystore::postgres {

// Rolls back what was not committed when it ends.
using Transaction = std::unique_ptr<Session, std::function<void(Session*)>>;

// Thread-safe. It opens a session for each thread that needs one, and outlives its transactions.
class Pool {
 public:
  Pool(Server& server, std::chrono::milliseconds patience) : server_(server), patience_(patience) {}

  // `begin` starts the transaction, and also shows whether a kept session has outlived its server.
  absl::StatusOr<Transaction> Begin(const char* begin) {
    if (std::unique_ptr<Session> kept = TakeIdle()) {
      if (server_.Begin(*kept, begin).ok()) return Lend(std::move(kept));
      while (TakeIdle() != nullptr) continue;
    }
    // A session that discovers a new era belongs to the old one, and cannot be used.
    for (int attempt = 1;; ++attempt) {
      const std::uint64_t era = server_.era();
      ++sessions_opened_;
      ASSIGN_OR_RETURN(std::unique_ptr<Session> session,
                       Session::Open(server_.conninfo(), patience_, era));
      absl::Status status = server_.Begin(*session, begin);
      if (status.ok()) return Lend(std::move(session));
      if (server_.era() == era || attempt == kMaxAttempts) return status;
    }
  }

  std::uint64_t sessions_opened() const { return sessions_opened_; }

 private:
  static constexpr std::size_t kMaxIdle = 8;
  static constexpr int kMaxAttempts = 3;

  Transaction Lend(std::unique_ptr<Session> session) {
    return {session.release(), [this](Session* used) { Keep(used); }};
  }

  std::unique_ptr<Session> TakeIdle() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return nullptr;
    std::unique_ptr<Session> session = std::move(idle_.back());
    idle_.pop_back();
    return session;
  }

  void Keep(Session* used) {
    std::unique_ptr<Session> session(used);
    if (!session->Reset()) return;
    const std::lock_guard lock(mutex_);
    if (idle_.size() < kMaxIdle) idle_.push_back(std::move(session));
  }

  Server& server_;
  const std::chrono::milliseconds patience_;
  std::atomic<std::uint64_t> sessions_opened_ = 0;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Session>> idle_;
};

}  // namespace mortise::keystore::postgres
