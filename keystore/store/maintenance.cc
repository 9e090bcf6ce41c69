#include "keystore/store/maintenance.h"

#include <algorithm>
#include <chrono>
#include <limits>
#include <utility>

#include "common/unset_clock.h"
#include "keystore/base/partial_change.h"
#include "keystore/base/reasons.h"
#include "keystore/custody/custody.h"
#include "keystore/services/backup/backups.h"
#include "keystore/store/erasures.h"

namespace mortise::keystore {
namespace {

constexpr auto kRoundInterval = std::chrono::seconds(1);
constexpr absl::Duration kSaveInterval = absl::Hours(1);
constexpr absl::Duration kShortestPause = absl::Seconds(2);
constexpr absl::Duration kLongestPause = absl::Minutes(2);
// Small enough for a commit not to keep a cache miss waiting long.
constexpr std::size_t kBatchSize = 256;
// So many migrate in a few hundredths of a second.
constexpr std::uint64_t kMostKeysToMigrateAtUnseal = 1000;

// For a clock that has not been set yet.
constexpr absl::Duration kTimeToSetClock = absl::Hours(1);
// A smaller step back only delays rotation by as much, and is not worth a write.
constexpr absl::Duration kClockSlack = absl::Minutes(1);

// One key's own trouble, or a change that came first. Anything else will fail for the next key too.
bool ConcernsOneKey(const absl::Status& status) {
  return absl::IsNotFound(status) || absl::IsAborted(status) || absl::IsDataLoss(status) ||
         HasReason(status, reason::kUnknownAlgorithm);
}

absl::Status NotDue() { return Error(reason::kKeyChanged, "the key is not due"); }

bool IsPrimaryOf(const StoredKey& key, const UseCount& count) {
  return key.uid == count.uid && key.record.primary_version() == count.version;
}

Snapshot::Names ReadScheduled(Records& records, std::int64_t due_by, std::int64_t since_after,
                              std::size_t offset) {
  ASSIGN_OR_RETURN(Records::Reader reader, records.Read());
  return reader.snapshot().ScheduledKeyNames(due_by, since_after, offset, kBatchSize);
}

// Handling a key takes it off the schedule's list, so each read skips only the failures.
absl::Status ForEachScheduled(Records& records, std::int64_t due_by, std::int64_t since_after,
                              absl::FunctionRef<absl::Status(const std::string&)> handle) {
  for (std::size_t skipped = 0;;) {
    ASSIGN_OR_RETURN(const auto names, ReadScheduled(records, due_by, since_after, skipped));
    for (const std::string& name : names) {
      absl::Status status = handle(name);
      if (status.ok()) continue;
      if (!ConcernsOneKey(status)) return status;
      ++skipped;
    }
    if (names.size() < kBatchSize) return absl::OkStatus();
  }
}

}  // namespace

Maintenance::Maintenance(Keyring& keyring, Custody& custody, Backups& backups)
    : keyring_(keyring), custody_(custody), backups_(backups), last_full_save_(keyring.Now()) {
  keyring.seal_state().AddListener(*this);
  if (keyring.options().maintenance_thread) thread_ = std::thread(&Maintenance::Loop, this);
}

Maintenance::~Maintenance() {
  {
    const std::lock_guard lock(stop_mutex_);
    stopping_ = true;
  }
  stop_signal_.notify_one();
  if (thread_.joinable()) thread_.join();
  keyring_.seal_state().RemoveListener(*this);
  OnSeal();
}

void Maintenance::OnUnseal() {
  if (!keyring_.options().maintenance_thread) return;
  Stats stats;
  keyring_.records().AddStats(stats);
  if (!stats.shared && stats.keys <= kMostKeysToMigrateAtUnseal) {
    Migrate(absl::OkStatus).IgnoreError();
  }
  TendFile();
}

void Maintenance::OnSeal() {
  custody_.rollback_guard().CoverWaitingGuesses();
  if (const absl::Status status = Save(keyring_.use_counts().Unsaved()); !status.ok()) {
    keyring_.Log(LogLevel::kWarning, "the latest use counts are not saved: ", status.message());
  }
  // A failure only makes the windows longer.
  SaveCountdowns(keyring_, keyring_.countdowns().Unsaved()).IgnoreError();
  last_use_saver_.SaveBeforeSeal();
}

absl::Status Maintenance::CheckWaiting() const {
  if (!stopping_ && keyring_.seal_state().is_unsealed()) return absl::OkStatus();
  return Error(reason::kCancelled, "the store is closing");
}

void Maintenance::Loop() {
  std::unique_lock lock(stop_mutex_);
  while (!stop_signal_.wait_for(lock, kRoundInterval, [&] { return stopping_.load(); })) {
    lock.unlock();
    RunRound();
    lock.lock();
  }
}

void Maintenance::RunRound() {
  custody_.SealIfRolledBack();
  custody_.DropStaleShares();
  const SealState::Hold hold = keyring_.seal_state().HoldUnsealed();
  if (!hold) return;
  const std::lock_guard lock(round_mutex_);
  TendFile();
  keyring_.RemoveExpiredKeys();
  keyring_.RefreshExpiries(*this).IgnoreError();
  for (auto& count : keyring_.use_counts().TakeFlagged()) watched_.push_back(std::move(count));

  // Intervals are distances on the clock, so a jump either way ends them early and never late.
  const absl::Time now = keyring_.Now();
  if (absl::AbsDuration(now - last_attempt_) >= pause_) {
    // None of these three holds up anything else if it fails.
    const absl::Status migrated = Migrate([this] { return CheckWaiting(); });
    const absl::Status recovered = custody_.EndLastingSeal();
    const absl::Status erased = TendErasures(keyring_, *this);
    absl::Status status = SaveDueCounts(now);
    if (status.ok()) status = RotateWornKeys();
    if (status.ok()) status = RotateOldKeys(now);
    if (status.ok()) status = custody_.ResumeRotation(*this);
    if (status.ok()) status = custody_.AnchorTpmProtectors();
    status.Update(migrated);
    status.Update(recovered);
    status.Update(erased);
    last_attempt_ = now;
    pause_ =
        status.ok() ? absl::ZeroDuration() : std::clamp(2 * pause_, kShortestPause, kLongestPause);
  }
  custody_.TendCounter();
  last_use_saver_.SaveIfItIsTime(*this);
  ReviewWatched();
  backups_.DropIdle();
}

void Maintenance::TendFile() {
  Records& records = keyring_.records();
  if (records.CheckInPlace().ok() && records.format() == 2) records.KeepReserve();
}

absl::Status Maintenance::Migrate(absl::FunctionRef<absl::Status()> go_on) {
  if (keyring_.records().format() == 2) return absl::OkStatus();
  absl::Status status = keyring_.records().Migrate(go_on);
  const std::string obstacle = status.ok() ? "" : ReasonOf(status);
  if (std::exchange(migration_obstacle_, obstacle) != obstacle && !status.ok() && go_on().ok()) {
    keyring_.Log(LogLevel::kWarning, "the store keeps format 1 for now: ", status.message());
  }
  // Other replicas are no failure, and are asked after in each round.
  return HasReason(status, reason::kStoreNotMigrated) ? absl::OkStatus() : status;
}

void Maintenance::AddStats(Stats& stats) const {
  stats.automatic_rotations_total = rotations_;
  stats.automatic_rotation_failures_total = rotation_failures_;
  stats.keys_near_use_limit = near_limit_;
}

// Keeps those that still wait to be saved, and the worn primaries, which are the alert.
void Maintenance::ReviewWatched() {
  const UseLimits& limits = keyring_.options().use_limits;
  UseCounts::List kept;
  std::uint64_t worn_primaries = 0;
  for (const std::shared_ptr<UseCount>& count : watched_) {
    bool worn = count->used >= limits.rotate_at;
    if (worn) {
      const absl::StatusOr<StoredKey> key = keyring_.records().ReadKey(count->key_name);
      worn = key.ok() ? IsPrimaryOf(*key, *count) : !ConcernsOneKey(key.status());
    }
    if (worn && !std::exchange(count->announced, true)) {
      keyring_.Log(LogLevel::kWarning, "key ", Quote(count->key_name), " has encrypted ",
                   count->used.load(), " messages, and will stop at ", limits.refuse_at,
                   ": rotate it, together with its peers");
    }
    worn_primaries += worn ? 1 : 0;
    if (worn || count->used >= count->saved + limits.save_every) {
      kept.push_back(count);
    } else {
      count->flagged = false;
    }
  }
  watched_ = std::move(kept);
  near_limit_ = worn_primaries;
}

absl::Status Maintenance::SaveDueCounts(absl::Time now) {
  UseCounts& counts = keyring_.use_counts();
  if (absl::AbsDuration(now - last_full_save_) >= kSaveInterval || counts.Crowded()) {
    RETURN_IF_ERROR(Save(counts.Unsaved()));
    counts.Prune();
    last_full_save_ = now;
    return absl::OkStatus();
  }
  const UseLimits& limits = keyring_.options().use_limits;
  UseCounts::List due;
  for (const std::shared_ptr<UseCount>& count : watched_) {
    // Passing a limit is saved at once, so that a crash does not undo it.
    const auto passed = [&](std::uint64_t mark) {
      return count->saved < mark && count->used >= mark;
    };
    if (passed(count->saved + limits.save_every) || passed(limits.rotate_at) ||
        passed(limits.refuse_at)) {
      due.push_back(count);
    }
  }
  return Save(due);
}

absl::Status Maintenance::Save(const UseCounts::List& counts) {
  // On a shared store each count costs round trips, during which no replica can write.
  const std::size_t most = keyring_.records().sharing() != nullptr ? 16 : kBatchSize;
  for (std::size_t done = 0; done < counts.size(); done += most) {
    RETURN_IF_ERROR(keyring_.SaveUses({&counts[done], std::min(most, counts.size() - done)}));
  }
  return absl::OkStatus();
}

absl::Status Maintenance::RotateWornKeys() {
  for (const std::shared_ptr<UseCount>& count : watched_) {
    if (count->used < keyring_.options().use_limits.rotate_at) continue;
    absl::Status status =
        Rotate(count->key_name, "it neared its use limit", [&](const StoredKey& key) {
          // Peers hold the keys that are derived from a master, as if it were shared.
          return IsPrimaryOf(key, *count) && key.MayRotateItself() &&
                 !key.record.policy().has_derived();
        });
    if (!ConcernsOneKey(status)) RETURN_IF_ERROR(status);
  }
  return absl::OkStatus();
}

// A box without a clock battery boots in 1970, and learns the time soon after. Restarting periods
// in between would rotate every key at every boot.
std::optional<absl::Time> Maintenance::RestartTime(absl::Time now) {
  if (IsClockSet(now)) {
    clock_unset_since_.reset();
    return now;
  }
  clock_unset_since_ = std::min(now, clock_unset_since_.value_or(now));
  return now - *clock_unset_since_ >= kTimeToSetClock ? clock_unset_since_ : std::nullopt;
}

// A jump forward rotates a key once, however far it goes, since the next period begins now. A jump
// back rotates nothing, but restarts the period, which would otherwise end years from now.
absl::Status Maintenance::RotateOldKeys(absl::Time now) {
  using Range = std::numeric_limits<std::int64_t>;
  // Replicas whose clocks disagree would take turns to restart a period and to end it.
  const bool one_clock = keyring_.records().sharing() == nullptr;
  if (const std::optional<absl::Time> since = RestartTime(now); since && one_clock) {
    RETURN_IF_ERROR(
        ForEachScheduled(keyring_.records(), Range::min(), absl::ToUnixMicros(now + kClockSlack),
                         [&](const std::string& name) { return RestartPeriod(name, *since); }));
  }
  const std::int64_t due_by = absl::ToUnixMicros(now);
  return ForEachScheduled(keyring_.records(), due_by, Range::max(), [&](const std::string& name) {
    return Rotate(name, "its period ended", [&](const StoredKey& key) {
      // The clock may have gone back since this round began.
      const std::optional<Schedule> schedule = key.GetSchedule();
      return schedule && schedule->due <= std::min(due_by, absl::ToUnixMicros(keyring_.Now()));
    });
  });
}

absl::Status Maintenance::RestartPeriod(const std::string& name, absl::Time since) {
  const auto edit = [&](KeyEditor& editor) {
    stored::Key& key = editor.key().record;
    if (key.primary_since() <= absl::ToUnixMicros(keyring_.Now() + kClockSlack)) return NotDue();
    editor.LeaveCounter();
    key.set_primary_since(absl::ToUnixMicros(since));
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(keyring_.Edit(*this, name, edit).status());
  keyring_.Log(LogLevel::kWarning, "the clock has gone back, so key ", Quote(name),
               " starts its rotation period again");
  return absl::OkStatus();
}

absl::Status Maintenance::Rotate(const std::string& name, std::string_view why,
                                 absl::FunctionRef<bool(const StoredKey&)> is_due) {
  const Options& options = keyring_.options();
  bool announced = !options.before_rotation;
  absl::StatusOr<StoredKey> key = keyring_.records().ReadKey(name);
  const bool staged = key.ok() && key->IsCertified();
  const auto check = [&](const StoredKey& found) {
    if (!is_due(found) || found.IsCertified() != staged) return NotDue();
    return std::exchange(announced, true) ? absl::OkStatus() : options.before_rotation(name);
  };
  if (key.ok()) key = keyring_.Rotate(*this, name, staged, check, Keyring::Rotation::kAutomatic);
  if (MayHaveChanged(key.status()) && options.after_doubtful_rotation) {
    options.after_doubtful_rotation(name, key.status());
  }

  if (key.ok()) {
    if (options.after_rotation) {
      options.after_rotation(name, key->record.latest_version(), key->record.primary_version());
    }
    ++rotations_;
    const std::uint32_t version = key->record.latest_version();
    keyring_.Log(
        LogLevel::kInfo,
        staged ? Concat("staged version ", version, " of key ", Quote(name), ", because ", why,
                        ": get it a certificate, and make it the primary")
               : Concat("rotated key ", Quote(name), " to version ", version, ", because ", why));
  } else if (!ConcernsOneKey(key.status()) && CheckWaiting().ok()) {
    ++rotation_failures_;
    keyring_.Log(LogLevel::kWarning, "cannot rotate key ", Quote(name), ", although ", why, ": ",
                 key.status().message());
  }
  return key.status();
}

}  // namespace mortise::keystore
