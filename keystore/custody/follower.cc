#include "keystore/custody/follower.h"

#include <chrono>
#include <utility>

#include "keystore/custody/custody.h"

namespace mortise::keystore {

Follower::~Follower() {
  keyring_.records().freshness().Stop();
  if (thread_.joinable()) thread_.join();
}

absl::Status Follower::Start() {
  RETURN_IF_ERROR(Poll());
  thread_ = std::thread([this] {
    constexpr std::chrono::milliseconds kInterval{200};
    while (keyring_.records().freshness().AwaitNeed(kInterval)) Announce(Poll());
  });
  return absl::OkStatus();
}

void Follower::Watch(std::function<void(bool stale)> watcher) {
  const std::lock_guard lock(watcher_mutex_);
  watcher_ = std::move(watcher);
  if (watcher_) watcher_(stale_);
}

absl::Status Follower::Poll() {
  Freshness& freshness = keyring_.records().freshness();
  freshness.BeginPoll();
  const Deadline until =
      Deadline::After(static_cast<std::int64_t>(keyring_.options().max_stale_seconds) * 1'000'000);
  const absl::StatusOr<Sharing::News> news = keyring_.records().sharing()->Poll();
  absl::Status status = news.ok() ? Apply(*news) : news.status();
  status.ok() ? freshness.ConfirmPoll(until) : freshness.FailPoll();
  return status;
}

absl::Status Follower::Apply(const Sharing::News& news) {
  pending_challenges_ = news.pending_challenges;
  AnnounceStandby(news.standby_lost);
  if (news.other_history) {
    keyring_.Log(LogLevel::kWarning,
                 "the database has failed over, restarted or been restored, so this "
                 "replica empties its cache");
  }
  if (news.any_key) keyring_.OutdateAll();
  for (const std::string& name : news.key_names) keyring_.Outdate(name);
  return custody_.FollowHeader(news.header);
}

void Follower::AnnounceStandby(bool lost) {
  if (standby_lost_.exchange(lost) == lost) return;
  if (lost) {
    keyring_.Log(LogLevel::kError,
                 "the database's synchronous standby does not confirm commits: keys can "
                 "be used, but changes and logins fail until it is back");
  } else {
    keyring_.Log(LogLevel::kInfo, "the database confirms commits again");
  }
}

void Follower::Announce(const absl::Status& last_poll) {
  const bool stale = !keyring_.records().freshness().Holds();
  const std::lock_guard lock(watcher_mutex_);
  if (std::exchange(stale_, stale) == stale) return;
  if (stale) {
    keyring_.Log(LogLevel::kError,
                 "this replica stops serving, since it cannot confirm its cache: ",
                 last_poll.ok() ? "the database is too slow" : last_poll.message());
  } else {
    keyring_.Log(LogLevel::kInfo, "this replica has caught up, and serves again");
  }
  if (watcher_) watcher_(stale);
}

}  // namespace mortise::keystore
