#include "keystore/keyring/last_uses.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "common/unset_clock.h"

namespace mortise::keystore {
namespace {

// A record may lag by so much, and two clocks that differ by less count as agreeing.
constexpr std::int64_t kLastUseLag = std::int64_t{24} * 3600;
constexpr std::size_t kNewMarksPerPrune = 1 << 13;  // At about 200 bytes each.

// By the time of day as it is now. Nothing while that is not set.
std::optional<std::int64_t> DateOf(std::int64_t boot_microseconds, absl::Time now) {
  if (!IsClockSet(now)) return std::nullopt;
  return absl::ToUnixSeconds(now - absl::Microseconds(BootMicroseconds() - boot_microseconds));
}

}  // namespace

std::shared_ptr<UseMark> LastUses::Track(const StoredKey& key, absl::Time now) {
  const std::lock_guard lock(mutex_);
  if (marks_.size() >= size_when_pruned_ + kNewMarksPerPrune) Prune(now);
  auto fresh = std::make_shared<UseMark>(key);
  return marks_.try_emplace({fresh->key_name_, key.uid}, fresh).first->second;
}

void LastUses::Forget(const std::string& name, const Uid& uid) {
  const std::lock_guard lock(mutex_);
  marks_.erase({name, uid});
}

void LastUses::Prune(absl::Time now) {
  for (auto entry = marks_.begin(); entry != marks_.end();) {
    // Only Track and Due hand out a first copy, and they wait for the lock. The fence makes the
    // last holder's use visible.
    const bool idle = entry->second.use_count() == 1;
    std::atomic_thread_fence(std::memory_order_acquire);
    const UseMark& mark = *entry->second;
    const auto held = mark.in_memory_ ? records_.memory().Find(mark.key_name_) : nullptr;
    const bool needed = held ? Sealer::ClaimedUid(held->key) == mark.uid_ : IsDue(mark, now);
    entry = idle && !needed ? marks_.erase(entry) : std::next(entry);
  }
  size_when_pruned_ = marks_.size();
}

absl::StatusOr<LastUses::Saved> LastUses::ReadSaved(Records::Reader& reader, const StoredKey& key) {
  const absl::StatusOr<std::optional<SecretBytes>> part = reader.Part(key, kLastUseRecord);
  if (!absl::IsDataLoss(part.status())) RETURN_IF_ERROR(part.status());
  if (part.ok() && !*part) return Saved{};
  stored::LastUse record;
  if (!part.ok() || !SplitRecord(*part, record)) return Saved{0, 0, /*undated=*/true};
  return Saved{record.seconds(), record.highest(), record.undated()};
}

SecretBytes LastUses::RecordOf(const Saved& saved) {
  stored::LastUse record;
  record.set_seconds(saved.seconds);
  record.set_highest(saved.highest);
  record.set_undated(saved.undated);
  return JoinRecord(record);
}

SecretBytes LastUses::UndatedRecord() { return RecordOf({0, 0, /*undated=*/true}); }

absl::StatusOr<std::optional<SecretBytes>> LastUses::UnsavedRecord(const StoredKey& key,
                                                                   absl::Time now) {
  const std::shared_ptr<UseMark> mark = Track(key, now);
  if (mark->used_at_ == UseMark::kUnused) return std::nullopt;
  ASSIGN_OR_RETURN(Records::Reader reader, records_.Read());
  ASSIGN_OR_RETURN(const Saved saved, ReadSaved(reader, key));
  const std::optional<Saved> renewed = Renewed(saved, *mark, now);
  return renewed ? std::optional(RecordOf(*renewed)) : std::nullopt;
}

// A clock that was behind must not make a key look idle, so the highest date counts, unless it is
// still to come.
std::int64_t LastUses::Believed(const Saved& saved, absl::Time now) {
  const bool ahead = IsClockSet(now) && saved.highest > absl::ToUnixSeconds(now) + kLastUseLag;
  return ahead ? saved.seconds : saved.highest;
}

std::optional<LastUses::Saved> LastUses::Renewed(const Saved& saved, const UseMark& mark,
                                                 absl::Time now) {
  const std::optional<std::int64_t> used = DateOf(mark.used_at_, now);
  if (!used) {
    return saved.undated ? std::nullopt : std::optional(Saved{saved.seconds, saved.highest, true});
  }
  const std::int64_t believed = Believed(saved, now);
  const bool is_recent =
      *used < believed + kLastUseLag && believed <= absl::ToUnixSeconds(now) + kLastUseLag;
  if (is_recent && !saved.undated) return std::nullopt;
  return Saved{*used, std::max(*used, saved.highest), false};
}

bool LastUses::IsDue(const UseMark& mark, absl::Time now) {
  return !mark.in_memory_ && mark.used_at_ != UseMark::kUnused &&
         (!mark.saved_ || Renewed(*mark.saved_, mark, now));
}

std::int64_t LastUses::RecordedSince(Records::Reader& reader, absl::Time now) const {
  const std::int64_t opened = DateOf(opened_at_, now).value_or(0);
  ListedRows* const listed = reader.listed();
  // Replicas of an older release record nothing.
  if (listed == nullptr && records_.sharing() != nullptr) return absl::ToUnixSeconds(now);
  // Nor has an earlier run, if the disk was then as it is now.
  if (listed == nullptr || !listed->roster().ok() || !records_.writable()) return opened;
  const std::int64_t since = listed->roster()->root().uses_recorded_since();
  return since != 0 ? std::min(since, opened) : opened;
}

absl::StatusOr<LastUses::Finding> LastUses::Find(Records::Reader& reader, const StoredKey& key,
                                                 absl::Time now) {
  ASSIGN_OR_RETURN(const Saved saved, ReadSaved(reader, key));
  std::int64_t used_at = UseMark::kUnused;
  {
    const std::lock_guard lock(mutex_);
    const auto mark = marks_.find({key.name, key.uid});
    if (mark != marks_.end()) used_at = mark->second->used_at_;
  }

  Finding found;
  found.undated = saved.undated;
  found.idle_since =
      std::max(RecordedSince(reader, now), key.record.recent().rbegin()->create_time().seconds());
  if (saved.highest != 0) found.last_use = Believed(saved, now);
  std::int64_t lag = kLastUseLag;
  if (used_at != UseMark::kUnused) {
    const std::optional<std::int64_t> used = DateOf(used_at, now);
    const bool alone = records_.sharing() == nullptr || key.in_memory;
    found.undated = !used;
    if (used) found.last_use = alone ? *used : std::max(*used, found.last_use.value_or(0));
    if (alone) lag = 1;
  }
  if (found.last_use) found.idle_since = std::max(found.idle_since, *found.last_use + lag);
  return found;
}

LastUses::Marks LastUses::Due(absl::Time now) {
  Marks due;
  const std::lock_guard lock(mutex_);
  for (const auto& [id, mark] : marks_) {
    if (IsDue(*mark, now)) due.push_back(mark);
  }
  // Then by name, since neighbours share their nodes of the roster, and so their writes.
  const auto rank = [](const UseMark& mark) {
    return std::pair(mark.saved_.value_or(Saved{}).seconds / kLastUseLag,
                     std::string_view(mark.key_name_));
  };
  std::sort(due.begin(), due.end(), [&](auto& a, auto& b) { return rank(*a) < rank(*b); });
  return due;
}

absl::StatusOr<std::function<void()>> LastUses::Prepare(
    Records::Reader& reader, core::Span<const std::shared_ptr<UseMark>> marks, absl::Time now,
    Change& change) {
  change.moves_counter = false;
  change.uses_recorded_since = DateOf(opened_at_, now).value_or(0);
  std::vector<std::pair<std::shared_ptr<UseMark>, Saved>> outcomes;
  for (const std::shared_ptr<UseMark>& mark : marks) {
    const absl::StatusOr<StoredKey> key = reader.KeyEvenIfDeleted(mark->key_name_);
    if (absl::IsDataLoss(key.status())) continue;
    if (!absl::IsNotFound(key.status())) RETURN_IF_ERROR(key.status());
    if (!key.ok() || key->uid != mark->uid_) {
      Forget(mark->key_name_, mark->uid_);
      continue;
    }
    ASSIGN_OR_RETURN(const Saved saved, ReadSaved(reader, *key));
    const std::optional<Saved> renewed = Renewed(saved, *mark, now);
    outcomes.emplace_back(mark, renewed.value_or(saved));
    if (!renewed) continue;
    change.parts.push_back(records_.SealPart(*key, kLastUseRecord, RecordOf(*renewed)));
  }
  return std::function<void()>([this, outcomes = std::move(outcomes)] {
    const std::lock_guard lock(mutex_);
    for (const auto& [mark, saved] : outcomes) mark->saved_ = saved;
  });
}

}  // namespace mortise::keystore
