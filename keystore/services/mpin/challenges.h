// The challenges that wait for an answer.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "keystore/custody/follower.h"
#include "keystore/services/mpin/state.pb.h"

namespace mortise::keystore {

// Plain data, none of it secret. Its time of day picks the time permit and nothing else.
using PendingChallenge = stored::MPinChallenge;

// Thread-safe.
class Challenges {
 public:
  virtual ~Challenges() = default;

  // Gives the challenge's id. A full table drops the oldest challenge of the caller that has most,
  // so that no caller can crowd out another.
  virtual absl::StatusOr<std::string> Add(std::string_view caller, PendingChallenge challenge) = 0;
  // Removes the challenge and gives it, but only to the caller that asked for it.
  virtual absl::StatusOr<std::optional<PendingChallenge>> Take(std::string_view caller,
                                                               std::string_view id) = 0;

  // These two wait for no storage.
  virtual std::uint64_t pending() = 0;
  virtual std::uint64_t dropped_total() = 0;
};

// `follower` is null unless replicas share the store.
std::unique_ptr<Challenges> NewChallenges(Keyring& keyring, const Follower* follower);

}  // namespace mortise::keystore
