#include "keystore/services/mpin/challenges.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace mortise::keystore {

absl::StatusOr<std::string> LocalChallenges::Add(std::string_view caller,
                                                 PendingChallenge challenge) {
  std::string id(core::AsText(NewUid()));
  const std::lock_guard lock(mutex_);
  if (RemoveLapsed() >= settings_.max_challenges && !by_caller_.empty()) {
    const auto fewer = [](const auto& a, const auto& b) {
      return a.second.size() < b.second.size();
    };
    std::max_element(by_caller_.begin(), by_caller_.end(), fewer)->second.pop_front();
    ++dropped_;
  }
  const Clock::time_point end = Clock::now() + std::chrono::seconds(settings_.challenge_seconds);
  by_caller_[std::string(caller)].push_back({id, end, std::move(challenge)});
  return id;
}

absl::StatusOr<std::optional<PendingChallenge>> LocalChallenges::Take(std::string_view caller,
                                                                      std::string_view id) {
  const std::lock_guard lock(mutex_);
  RemoveLapsed();
  const auto own = by_caller_.find(caller);
  if (own == by_caller_.end()) return std::nullopt;
  std::list<Entry>& entries = own->second;
  // Search from the newest, since an answer usually follows its challenge closely.
  const auto found = std::find_if(entries.rbegin(), entries.rend(),
                                  [&](const Entry& entry) { return entry.id == id; });
  if (found == entries.rend()) return std::nullopt;
  PendingChallenge challenge = std::move(found->challenge);
  entries.erase(std::next(found).base());
  return std::optional(std::move(challenge));
}

std::uint64_t LocalChallenges::pending() {
  const std::lock_guard lock(mutex_);
  return RemoveLapsed();
}

std::uint64_t LocalChallenges::dropped_total() {
  const std::lock_guard lock(mutex_);
  return dropped_;
}

std::size_t LocalChallenges::RemoveLapsed() {
  const Clock::time_point now = Clock::now();
  std::size_t left = 0;
  for (auto caller = by_caller_.begin(); caller != by_caller_.end();) {
    std::list<Entry>& entries = caller->second;
    while (!entries.empty() && entries.front().end <= now) entries.pop_front();
    left += entries.size();
    caller = entries.empty() ? by_caller_.erase(caller) : std::next(caller);
  }
  return left;
}

}  // namespace mortise::keystore
