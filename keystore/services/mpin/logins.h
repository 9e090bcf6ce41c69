// Judges well-formed proofs, as a smart card does: count the attempt, check it, then clear the
// count.
#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "keystore/services/mpin/open_realm.h"
#include "keystore/services/mpin/realms.h"
#include "keystore/services/mpin/standing.h"

namespace mortise::keystore {

struct Login {
  const OpenRealm& realm;
  const std::string& identity;
  const core::mpin::Proof& proof;
  std::int64_t begun_at;                   // By this machine's clock, in seconds since 1970.
  std::optional<std::uint32_t> timestamp;  // The client's, in one pass.
};

// Thread-safe.
class Logins {
 public:
  Logins(Keyring& keyring, Ledger& ledger) : keyring_(keyring), ledger_(ledger) {}

  absl::Status Judge(const Caller& caller, const Login& login, v1::Verdict& verdict);
  void Count(v1::Outcome outcome) { ++outcomes_[outcome]; }
  void AddStats(MPinStats& stats) const;

 private:
  class Turn;

  absl::StatusOr<v1::Outcome> JudgeInTurn(const Login& login, core::mpin::Day day,
                                          std::optional<core::mpin::Session>& session);
  bool IsRight(const Login& login, core::mpin::Day day,
               std::optional<core::mpin::Session>& session) const;
  absl::Status Record(const Login& login, Ledger::Edit edit);

  Keyring& keyring_;
  Ledger& ledger_;
  std::array<std::atomic<std::uint64_t>, v1::Outcome_ARRAYSIZE> outcomes_{};
  std::atomic<std::uint64_t> lockouts_ = 0;

  std::mutex turn_mutex_;
  std::condition_variable turn_ended_;
  std::set<std::string> in_turn_;  // The realm's uid, then the identity.
};

}  // namespace mortise::keystore
