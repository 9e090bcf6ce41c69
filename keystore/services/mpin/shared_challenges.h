// Challenges that any replica can take the answer to.
#pragma once

#include <atomic>

#include "keystore/custody/follower.h"
#include "keystore/keyring/keyring.h"
#include "keystore/services/mpin/challenges.h"

namespace mortise::keystore {

// Challenges are sealed, since whoever could choose one could log in without a token. Their
// lifetimes run on the database's clock.
class SharedChallenges final : public Challenges {
 public:
  SharedChallenges(Keyring& keyring, const Follower& follower)
      : keyring_(keyring), follower_(follower) {}

  absl::StatusOr<std::string> Add(std::string_view caller, PendingChallenge challenge) override;
  absl::StatusOr<std::optional<PendingChallenge>> Take(std::string_view caller,
                                                       std::string_view id) override;
  std::uint64_t pending() override { return follower_.pending_challenges(); }
  std::uint64_t dropped_total() override { return dropped_; }

 private:
  Keyring& keyring_;
  const Follower& follower_;
  std::atomic<std::uint64_t> dropped_ = 0;
};

}  // namespace mortise::keystore
