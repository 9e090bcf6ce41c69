#include "keystore/custody/rollback_guard.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "keystore/base/bytes.h"
#include "keystore/base/reasons.h"

namespace mortise::keystore {
namespace {

constexpr std::int64_t kLongestCounterPauseSeconds = 600;

bool HasTpmProtector(const StoreHeader& header) {
  const auto& all = header.content().protectors();
  return std::any_of(all.begin(), all.end(), [](const auto& each) { return each.has_tpm(); });
}

std::string ValueOfTie(const stored::CounterTie& tie) {
  return tie.value().empty() ? FirstCounterValue() : tie.value();
}

absl::Status RolledBack(std::string_view evidence) {
  return Error(reason::kRolledBack, "rollback detected: ", evidence);
}

absl::Status CheckTie(const stored::CounterTie& tie, const std::string& in_tpm) {
  if (in_tpm == ValueOfTie(tie) || in_tpm == tie.previous()) return absl::OkStatus();
  const std::uint64_t own = CountOf(ValueOfTie(tie));
  return RolledBack(Concat("the store is ", own < CountOf(in_tpm) ? "an older" : "another",
                           " copy, with count ", own, ", than the one that its TPM has at count ",
                           CountOf(in_tpm)));
}

absl::Status CounterOutOfReach(std::string_view cause) {
  return Error(reason::kCounterUnavailable, "the store cannot be checked for a rollback: ", cause);
}

absl::Status WithWayOut(const absl::Status& finding) {
  if (HasReason(finding, reason::kRolledBack)) {
    return Error(reason::kRolledBack, finding.message(),
                 ". Put the newest copy back and restart, or go back on purpose: give a recovery "
                 "protector to `mortise unseal --accept-rollback`");
  }
  return Error(reason::kCounterUnavailable, finding.message(),
               ". Bring its TPM back, or give a recovery protector to `mortise unseal`");
}

}  // namespace

RollbackGuard::RollbackGuard(Keyring& keyring, const Uid& store_id)
    : keyring_(keyring),
      counter_(keyring.options().tpm, keyring.options().tpm_owner_password_file, store_id),
      guess_budget_(keyring.options().mpin.max_failures) {
  keyring_.records().SetCounter(this);
}

RollbackGuard::~RollbackGuard() { keyring_.records().SetCounter(nullptr); }

absl::Status RollbackGuard::Admit(const StoreHeader& header, const RootKeys& keys,
                                  RollbackConsent& consent) {
  Records& records = keyring_.records();
  const bool counted = header.content().counted();
  // No replica could move the counters in the others' TPMs.
  const bool shared = records.sharing() != nullptr;
  bool has_counter = false;
  absl::Status finding;
  if (counted || (!shared && !keyring_.options().tpm.empty())) {
    records.SetRootKeys(std::make_shared<const RootKeys>(keys));
    finding = Examine(header, keys, has_counter);
    records.SetRootKeys(nullptr);
  }
  const bool older = HasReason(finding, reason::kRolledBack);
  if (!older && !HasReason(finding, reason::kCounterUnavailable)) RETURN_IF_ERROR(finding);

  if (!finding.ok()) {
    const bool allowed = consent.recoverer != nullptr && (!older || consent.to_go_back);
    if (!allowed) {
      if (older) SetVerdict(finding);
      return keyring_.options().only_inspect ? absl::OkStatus() : WithWayOut(finding);
    }
    consent.overlooked = Concat(finding.message());
    keyring_.Log(LogLevel::kWarning, consent.recoverer->Name(),
                 " opens the store with a recovery protector, although ", finding.message());
  }
  SetVerdict(absl::OkStatus());
  mode_ = !finding.ok() ? Mode::kWaived : has_counter ? Mode::kOn : Mode::kOff;
  going_back_ = !finding.ok() && consent.to_go_back;
  header_due_ = !shared && (!finding.ok() || counted != HasTpmProtector(header));
  unsettled_ = true;
  retry_ = Deadline::After(0);
  pause_seconds_ = 0;
  const std::lock_guard lock(mutex_);
  trouble_ = consent.overlooked;
  header_ = header.content();
  return absl::OkStatus();
}

absl::Status RollbackGuard::Examine(const StoreHeader& header, const RootKeys& keys,
                                    bool& has_counter) {
  Records& records = keyring_.records();
  const bool counted = header.content().counted();
  if (records.sharing() != nullptr) return CounterOutOfReach("it has been copied into PostgreSQL");
  const absl::StatusOr<std::optional<TpmCounter::Reading>> reading = ReadCounter(keys);
  has_counter = reading.ok() && reading->has_value();
  if (!counted && !has_counter) {
    // It may be a copy from before the store had a counter.
    if (reading.ok() || !HasTpmProtector(header)) return absl::OkStatus();
    return CounterOutOfReach(Concat(reading.status().message()));
  }

  // Records follows the root and the header from this read on, so they cannot be swapped later.
  stored::RosterRoot root;
  {
    ASSIGN_OR_RETURN(Records::Reader reader, records.Read());
    if (reader.listed() != nullptr) {
      const absl::StatusOr<Roster>& roster = reader.listed()->roster();
      if (absl::IsDataLoss(roster.status())) {
        return RolledBack("the root of the store's roster is damaged, or older than its header");
      }
      RETURN_IF_ERROR(roster.status());
      root = roster->root();
    } else if (counted) {
      return RolledBack("the store's roster has been taken away");
    }
    ASSIGN_OR_RETURN(const std::string stored_header, reader.raw().Header());
    if (!records.IsCurrentHeader(stored_header)) {
      return Error(reason::kStoreReplaced, "the store's file has been overwritten: restart");
    }
    if (!root.header_digest().empty() && root.header_digest() != DigestOf(stored_header)) {
      return RolledBack("the store's header is damaged, or not of the same age as its records");
    }
  }

  if (has_counter) return CheckTie(root.tie(), (*reading)->value);
  const absl::StatusOr<bool> same_tpm =
      reading.ok() ? counter_.MadeAProtectorOf(header.content()) : reading.status();
  if (!same_tpm.ok()) return CounterOutOfReach(Concat(same_tpm.status().message()));
  if (*same_tpm) return RolledBack("the store's counter has been removed from its TPM");
  return CounterOutOfReach("this is another TPM, or it has been cleared");
}

absl::Status RollbackGuard::verdict() const {
  const std::lock_guard lock(mutex_);
  return verdict_;
}

void RollbackGuard::PrepareHeader(StoreHeader& header, const RootKeys& keys) {
  if (keyring_.records().sharing() != nullptr) return;
  if (HasTpmProtector(header)) {
    const absl::Status engaged = Engage(header, keys);
    if (engaged.ok()) return;
    SetTrouble(Concat(engaged.message()));
    if (mode_ != Mode::kOn) header_due_ = true;
    return;
  }
  header.SetCounted(false, keys);
  if (mode_ == Mode::kOn) return;
  // A counter that is still there must follow this commit, or it would refuse the store.
  const bool remains = mode_ == Mode::kWaived && ReadCounter(keys).value_or(std::nullopt);
  mode_ = remains ? Mode::kOn : Mode::kOff;
  SetTrouble("");
}

// A new counter starts at the value that the store has, so a cut after this changes nothing.
absl::Status RollbackGuard::Engage(StoreHeader& header, const RootKeys& keys) {
  {
    const std::lock_guard lock(mutex_);
    header_ = header.content();
  }
  ASSIGN_OR_RETURN(const std::optional<TpmCounter::Reading> reading, ReadCounter(keys));
  if (!reading) {
    ASSIGN_OR_RETURN(const stored::CounterTie tie, ReadTie());
    const absl::Status defined = counter_.Define(keys, header.content(), ValueOfTie(tie));
    if (!defined.ok()) {
      // A recovered store must start by itself again, even if its TPM will give it no counter.
      if (mode_ == Mode::kWaived && counter_.MadeAProtectorOf(header.content()).value_or(false)) {
        header.SetCounted(false, keys);
      }
      return defined;
    }
    keyring_.Log(LogLevel::kInfo, "tied the store to a new counter in its TPM");
  }
  header.SetCounted(true, keys);
  if (mode_.exchange(Mode::kOn) != Mode::kOn) header_due_ = true;
  return absl::OkStatus();
}

bool RollbackGuard::ReviewHeader(StoreHeader& header, const RootKeys& keys) {
  if (!header_due_ || !retry_.Passed() || keyring_.records().format() != 2) return false;
  const bool was_counted = header.content().counted();
  PrepareHeader(header, keys);
  RetryLater();
  if (header.content().counted() != was_counted || mode_ == Mode::kOn) return true;
  header_due_ = HasTpmProtector(header);
  return false;
}

void RollbackGuard::Tend(const StoreHeader& header) {
  if (mode_ != Mode::kOn || header_due_ || !retry_.Passed()) return;
  if (guesses_wait_ && !guess_due_ && guess_budget_.Take("", GuessBudget::Clock::now())) {
    guess_due_ = true;
  }
  absl::Status status = Settle();
  if (status.ok()) status = BeforeGuess();
  std::unique_lock lock(mutex_);
  const bool troubled = !trouble_.empty();
  lock.unlock();
  if (status.ok() && troubled) {
    const auto reading = ReadCounter(*keyring_.records().root_keys());
    status = reading.status();
    if (reading.value_or(std::nullopt)) SetTrouble("");
  }
  if (!status.ok()) return RetryLater();
  pause_seconds_ = 0;

  if (HasTpmProtector(header) || header.content().counted()) return;
  mode_ = Mode::kOff;
  if (const absl::Status freed = counter_.Free().status(); !freed.ok()) {
    keyring_.Log(LogLevel::kWarning, "the store no longer needs its counter, but ",
                 freed.message());
  }
}

void RollbackGuard::RetryLater() {
  pause_seconds_ = std::clamp<std::int64_t>(2 * pause_seconds_, 1, kLongestCounterPauseSeconds);
  retry_ = Deadline::After(pause_seconds_ * 1'000'000);
}

absl::StatusOr<std::optional<stored::CounterTie>> RollbackGuard::BeforeCommit() {
  const Mode mode = mode_;
  if (mode != Mode::kOn && mode != Mode::kWaived) return std::nullopt;
  ASSIGN_OR_RETURN(stored::CounterTie tie, ReadTie());
  if (mode == Mode::kWaived) {
    tie.set_behind(true);
    return std::optional(std::move(tie));
  }

  constexpr std::string_view kNotMade = "this change is refused, since it could be rolled back";
  const auto reading = ReadCounter(*keyring_.records().root_keys());
  if (!reading.ok()) return Unmoved(reading.status(), kNotMade);
  if (!reading->has_value()) {
    header_due_ = true;  // The store in use is known to be current, so it may get a new one.
    return Unmoved(Error(reason::kTpmFailed, "the TPM has lost the store's counter"), kNotMade);
  }
  const std::string& in_tpm = (*reading)->value;
  if (absl::Status found = CheckTie(tie, in_tpm); !found.ok() && !going_back_) {
    SetVerdict(found);
    return found;
  }
  if ((*reading)->indexes.size() < 2) AddTwin(*keyring_.records().root_keys());
  unsettled_ = true;
  stored::CounterTie next;
  next.set_value(NextCounterValue(in_tpm));
  next.set_previous(in_tpm);
  return std::optional(std::move(next));
}

absl::Status RollbackGuard::AfterCommit(const Change& change, const stored::CounterTie& tie) {
  if (tie.behind()) return absl::OkStatus();
  going_back_ = false;
  std::unique_lock lock(mutex_);
  const std::uint32_t last = indexes_.front();  // BeforeCommit has read the counter.
  lock.unlock();
  const absl::Status written = counter_.Write(*keyring_.records().root_keys(), tie.value(), last);
  if (change.header) header_due_ = false;
  if (!written.ok()) {
    return Unmoved(written, "this change is in force, but could still be rolled back");
  }
  NoteValue(tie.value());
  unsettled_ = guess_due_ = guesses_wait_ = false;
  SetTrouble("");
  return absl::OkStatus();
}

// By a new move, not by writing the value that the disk shows: that commit may not be durable.
absl::Status RollbackGuard::Settle() {
  if (!unsettled_ || mode_ != Mode::kOn) return absl::OkStatus();
  return keyring_.records().MoveCounterIf([this] {
    const absl::StatusOr<stored::CounterTie> tie = ReadTie();
    const std::lock_guard lock(mutex_);
    unsettled_ = !tie.ok() || tie->behind() || ValueOfTie(*tie) != value_;
    return unsettled_.load();
  });
}

absl::Status RollbackGuard::BeforeGuess() {
  if (!guess_due_ || mode_ != Mode::kOn) return absl::OkStatus();
  return keyring_.records().MoveCounterIf([this] { return guess_due_.load(); });
}

absl::Status RollbackGuard::AfterWrongGuess(std::string_view identity) {
  if (mode_ != Mode::kOn) return absl::OkStatus();
  (guess_budget_.Take(identity, GuessBudget::Clock::now()) ? guess_due_ : guesses_wait_) = true;
  return BeforeGuess();
}

void RollbackGuard::CoverWaitingGuesses() {
  if (guesses_wait_) guess_due_ = true;
  BeforeGuess().IgnoreError();  // It has been logged.
}

absl::StatusOr<stored::CounterTie> RollbackGuard::ReadTie() {
  ASSIGN_OR_RETURN(Records::Reader reader, keyring_.records().Read());
  if (reader.listed() == nullptr) return stored::CounterTie();
  RETURN_IF_ERROR(reader.listed()->roster().status());
  return reader.listed()->roster()->root().tie();
}

absl::StatusOr<std::optional<TpmCounter::Reading>> RollbackGuard::ReadCounter(
    const RootKeys& keys) {
  ASSIGN_OR_RETURN(std::optional<TpmCounter::Reading> reading, counter_.Read(keys));
  if (reading) {
    NoteValue(reading->value);
    const std::lock_guard lock(mutex_);
    indexes_ = reading->indexes;
  }
  return reading;
}

void RollbackGuard::AddTwin(const RootKeys& keys) {
  std::unique_lock lock(mutex_);
  const stored::Header header = header_;
  lock.unlock();
  absl::Status added = counter_.AddTwin(keys, header);
  if (added.ok()) added = ReadCounter(keys).status();
  if (added.ok()) return;
  keyring_.Log(
      LogLevel::kWarning,
      "the store's counter has only one index, which a power cut could destroy: ", added.message());
}

void RollbackGuard::NoteValue(const std::string& value) {
  const std::lock_guard lock(mutex_);
  value_ = value;
  count_ = CountOf(value);
}

absl::Status RollbackGuard::Unmoved(const absl::Status& cause, std::string_view outcome) {
  SetTrouble(Concat(cause.message()));
  return Error(reason::kCounterUnavailable, outcome, ": ", cause.message(),
               ". Repeat it once the TPM works");
}

void RollbackGuard::SetTrouble(const std::string& trouble) {
  std::unique_lock lock(mutex_);
  if (trouble == trouble_) return;
  trouble_ = trouble;
  lock.unlock();
  if (!trouble.empty()) {
    keyring_.Log(LogLevel::kWarning,
                 mode_ == Mode::kOn ? "changes that restrict cannot be acknowledged: "
                                    : "a rollback of the store would not be noticed: ",
                 trouble);
  } else if (mode_ == Mode::kOn) {
    keyring_.Log(LogLevel::kInfo, "the store's counter works");
  }
}

void RollbackGuard::SetVerdict(const absl::Status& verdict) {
  std::unique_lock lock(mutex_);
  const bool is_news = std::exchange(verdict_, verdict) != verdict;
  lock.unlock();
  if (is_news && !verdict.ok()) keyring_.Log(LogLevel::kError, verdict.message());
}

void RollbackGuard::Describe(const Stats& stats, v1::GetStatusResponse& status) const {
  const auto say = [&](v1::RollbackState state, std::string detail) {
    status.set_rollback_state(state);
    status.set_rollback_detail(std::move(detail));
  };
  const std::lock_guard lock(mutex_);
  if (!verdict_.ok()) return say(v1::ROLLBACK_STATE_DETECTED, Concat(verdict_.message()));
  if (mode_ == Mode::kSealed) return;
  if (stats.rolled_back_keys != 0) {
    return say(v1::ROLLBACK_STATE_DETECTED,
               Concat("keys with an older record, which the log names: ", stats.rolled_back_keys));
  }
  if (!trouble_.empty()) return say(v1::ROLLBACK_STATE_UNGUARDED, trouble_);
  if (mode_ == Mode::kOn) {
    std::string detail = Concat("count ", count_.load());
    std::string_view joint = indexes_.size() > 1 ? " at the TPM's indexes" : " at the TPM's index";
    for (const std::uint32_t index : indexes_) {
      detail += Concat(std::exchange(joint, " and"), " 0x", absl::Hex(index, absl::kZeroPad8));
    }
    return say(v1::ROLLBACK_STATE_GUARDED, detail);
  }
  if (header_due_) return say(v1::ROLLBACK_STATE_UNGUARDED, "the store has no counter yet");
  say(v1::ROLLBACK_STATE_NO_COUNTER,
      stats.shared ? "a store in PostgreSQL has no counter" : "the store has no TPM protector");
}

}  // namespace mortise::keystore
