// The challenges that wait for an answer.
#pragma once

#include <chrono>
#include <cstdint>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "keystore/base/options.h"
#include "keystore/records/sealer.h"
#include "mortise/v1/mpin.pb.h"

namespace mortise::keystore {

// Plain data, none of it secret.
struct PendingChallenge {
  v1::ChallengeRequest request;  // Its realm names the version.
  Uid realm_uid{};
  std::string y;
  std::int64_t asked_at = 0;  // By the time of day, which picks the time permit and nothing else.
};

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

// In memory, with lifetimes on a steady clock. A restart costs their clients a retry.
class LocalChallenges final : public Challenges {
 public:
  explicit LocalChallenges(const MPinSettings& settings) : settings_(settings) {}

  absl::StatusOr<std::string> Add(std::string_view caller, PendingChallenge challenge) override;
  absl::StatusOr<std::optional<PendingChallenge>> Take(std::string_view caller,
                                                       std::string_view id) override;
  std::uint64_t pending() override;
  std::uint64_t dropped_total() override;

 private:
  using Clock = std::chrono::steady_clock;
  struct Entry {
    std::string id;
    Clock::time_point end;
    PendingChallenge challenge;
  };

  // Gives how many are left.
  std::size_t RemoveLapsed();

  const MPinSettings settings_;
  std::mutex mutex_;
  std::map<std::string, std::list<Entry>, std::less<>> by_caller_;  // Oldest first.
  std::uint64_t dropped_ = 0;
};

}  // namespace mortise::keystore
