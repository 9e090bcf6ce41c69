#include "keystore/services/mpin/challenges.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <list>
#include <map>
#include <mutex>

namespace mortise::keystore {
namespace {

// In memory, with lifetimes on a steady clock. A restart costs their clients a retry.
class LocalChallenges final : public Challenges {
 public:
  explicit LocalChallenges(const MPinSettings& settings) : settings_(settings) {}

  absl::StatusOr<std::string> Add(std::string_view caller, PendingChallenge challenge) override {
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

  absl::StatusOr<std::optional<PendingChallenge>> Take(std::string_view caller,
                                                       std::string_view id) override {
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

  std::uint64_t pending() override {
    const std::lock_guard lock(mutex_);
    return RemoveLapsed();
  }

  std::uint64_t dropped_total() override {
    const std::lock_guard lock(mutex_);
    return dropped_;
  }

 private:
  using Clock = std::chrono::steady_clock;
  struct Entry {
    std::string id;
    Clock::time_point end;
    PendingChallenge challenge;
  };

  // Gives how many are left.
  std::size_t RemoveLapsed() {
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

  const MPinSettings settings_;
  std::mutex mutex_;
  std::map<std::string, std::list<Entry>, std::less<>> by_caller_;  // Oldest first.
  std::uint64_t dropped_ = 0;
};

// In the database, so that any replica can take the answer. They are sealed, since whoever could
// choose a challenge could log in without a token. Their lifetimes run on the database's clock.
class SharedChallenges final : public Challenges {
 public:
  SharedChallenges(Keyring& keyring, const Follower& follower)
      : keyring_(keyring), follower_(follower) {}

  absl::StatusOr<std::string> Add(std::string_view caller, PendingChallenge challenge) override {
    const std::shared_ptr<const RootKeys> keys = keyring_.records().root_keys();
    if (keys == nullptr) return SealedError();
    const Uid id = NewUid();
    const std::string sealed =
        keys->current.Seal({id, "", RecordOf(caller)}, JoinRecord(challenge));
    const MPinSettings& settings = keyring_.options().mpin;
    ASSIGN_OR_RETURN(const bool dropped_one,
                     keyring_.records().sharing()->PostChallenge({caller, core::AsText(id)}, sealed,
                                                                 settings.challenge_seconds,
                                                                 settings.max_challenges));
    if (dropped_one) ++dropped_;
    return std::string(core::AsText(id));
  }

  absl::StatusOr<std::optional<PendingChallenge>> Take(std::string_view caller,
                                                       std::string_view id) override {
    const std::shared_ptr<const RootKeys> keys = keyring_.records().root_keys();
    if (keys == nullptr) return SealedError();
    if (id.size() != sizeof(Uid)) return std::nullopt;
    ASSIGN_OR_RETURN(const std::optional<std::string> sealed,
                     keyring_.records().sharing()->TakeChallenge({caller, id}));
    // One that does not open, as after a rotation of the root key, has simply lapsed.
    PendingChallenge challenge;
    if (!sealed ||
        !SplitRecord(keys->Open({UidOf(id), "", RecordOf(caller)}, *sealed), challenge)) {
      return std::nullopt;
    }
    return std::optional(std::move(challenge));
  }

  std::uint64_t pending() override { return follower_.pending_challenges(); }
  std::uint64_t dropped_total() override { return dropped_; }

 private:
  // A challenge is sealed under this name, with its id in the place of a key's uid.
  static std::string RecordOf(std::string_view caller) { return Concat("challenge/", caller); }

  Keyring& keyring_;
  const Follower& follower_;
  std::atomic<std::uint64_t> dropped_ = 0;
};

}  // namespace

std::unique_ptr<Challenges> NewChallenges(Keyring& keyring, const Follower* follower) {
  if (follower != nullptr) return std::make_unique<SharedChallenges>(keyring, *follower);
  return std::make_unique<LocalChallenges>(keyring.options().mpin);
}

}  // namespace mortise::keystore
