// What a storage adds when several daemons use it at once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace mortise::keystore {

// Thread-safe. Its storage's snapshots hold nothing up, and may be kept for long.
class Sharing {
 public:
  // The sole right to commit, until the turn ends or its thread commits. A thread may nest turns. A
  // daemon that stalls loses its turn, and its commit then fails.
  class Turn {
   public:
    virtual ~Turn() = default;
    virtual const std::string& header() const = 0;
  };

  // What has changed since the last poll that succeeded.
  struct News {
    std::string header;
    std::vector<std::string> key_names;
    bool any_key = false;  // The list is not complete.
    // The database may have been restored, or be another server. It implies any_key.
    bool other_history = false;
    bool standby_lost = false;  // Changes fail, since they cannot be made durable.
    std::uint64_t pending_challenges = 0;
  };

  struct Challenge {
    std::string_view caller;
    std::string_view id;
  };

  virtual absl::StatusOr<std::unique_ptr<Turn>> TakeTurn() = 0;
  // A failed change can be visible before it is durable. OK means that all visible ones are.
  virtual absl::Status ConfirmDurable() = 0;
  // For one thread at a time.
  virtual absl::StatusOr<News> Poll() = 0;

  // If `most` challenges wait already, drops the oldest of the busiest caller, and returns true.
  virtual absl::StatusOr<bool> PostChallenge(const Challenge& name, std::string_view sealed,
                                             std::size_t seconds, std::size_t most) = 0;
  // Removes the challenge durably, so that only one replica can ever take it.
  virtual absl::StatusOr<std::optional<std::string>> TakeChallenge(const Challenge& name) = 0;

 protected:
  ~Sharing() = default;
};

}  // namespace mortise::keystore
