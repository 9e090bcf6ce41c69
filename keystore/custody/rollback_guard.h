// Notices an older copy of a store, by tying the root of its roster to a counter in the TPM.
//
// A move reads the counter, commits a change together with the counter's next value and the one it
// read, writes the next value to the TPM, and only then lets the change be acknowledged. A store
// opens if the TPM holds either of its two values, so a cut at any step strands nothing.
//
// Each value is random, and goes to the TPM only straight after the commit that first stored it. So
// every state that names the TPM's value descends from that commit, which in turn descends from
// every acknowledged move. A state that was written and then put aside names values that the TPM
// will never hold again once another move has been made.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "keystore/custody/guess_budget.h"
#include "keystore/custody/header.h"
#include "keystore/custody/tpm_counter.h"
#include "keystore/keyring/keyring.h"
#include "mortise/v1/seal.pb.h"

namespace mortise::keystore {

// What an unseal may overlook. The daemon's own attempts overlook nothing.
struct RollbackConsent {
  // Whoever has brought a protector's secret may open a store whose counter is out of reach.
  const Caller* recoverer = nullptr;
  // With this too, they may open one that is known to be older.
  bool to_go_back = false;
  // Receives what was overlooked, in words.
  std::string overlooked{};
};

// Thread-safe.
class RollbackGuard final : public StateCounter {
 public:
  RollbackGuard(Keyring& keyring, const Uid& store_id);
  RollbackGuard(const RollbackGuard&) = delete;
  RollbackGuard& operator=(const RollbackGuard&) = delete;
  ~RollbackGuard();

  // Decides whether a sealed store, whose header has given these keys, may open. Writes nothing.
  absl::Status Admit(const StoreHeader& header, const RootKeys& keys, RollbackConsent& consent);
  // Why an open store must be sealed after all, or OK.
  absl::Status verdict() const;

  // One at a time, of these three, and none while the store is sealed.
  //
  // Before a header is committed: gives the store a counter if it should have one, and notes in the
  // header whether it has.
  void PrepareHeader(StoreHeader& header, const RootKeys& keys);
  // The same for the current header, if that is due. Gives whether it must now be committed.
  bool ReviewHeader(StoreHeader& header, const RootKeys& keys);
  // Makes the moves that are owed, and frees a counter that is no longer needed.
  void Tend(const StoreHeader& header);

  // Before a seal or a stop: covers the wrong PINs that the budget has kept waiting.
  void CoverWaitingGuesses();

  // These wait for no TPM.
  void Describe(const Stats& stats, v1::GetStatusResponse& status) const;
  std::uint64_t count() const { return count_; }

  absl::StatusOr<std::optional<stored::CounterTie>> BeforeCommit() override;
  absl::Status AfterCommit(const Change& change, const stored::CounterTie& tie) override;
  absl::Status Settle() override;
  absl::Status BeforeGuess() override;
  absl::Status AfterWrongGuess(std::string_view identity) override;

 private:
  enum class Mode {
    kSealed,  // Never admitted.
    kOff,     // The store has no counter.
    kOn,      // Commits move it.
    kWaived,  // It should have one, but was recovered without. Commits note that it is behind.
  };

  // OK, reason::kRolledBack or reason::kCounterUnavailable, unless the store cannot be read.
  absl::Status Examine(const StoreHeader& header, const RootKeys& keys, bool& has_counter);
  absl::Status Engage(StoreHeader& header, const RootKeys& keys);
  absl::StatusOr<stored::CounterTie> ReadTie();
  absl::StatusOr<std::optional<TpmCounter::Reading>> ReadCounter(const RootKeys& keys);
  // Before a write, which could destroy a lone index. If this fails, the counter works as it is.
  void AddTwin(const RootKeys& keys);

  void NoteValue(const std::string& value);
  // Each logs only what is news.
  void SetTrouble(const std::string& trouble);
  void SetVerdict(const absl::Status& verdict);
  // An error for a change that the counter's failure keeps from being acknowledged.
  absl::Status Unmoved(const absl::Status& cause, std::string_view outcome);
  void RetryLater();

  Keyring& keyring_;
  const TpmCounter counter_;
  GuessBudget guess_budget_;

  std::atomic<Mode> mode_ = Mode::kSealed;
  std::atomic<bool> going_back_ = false;    // The next move overrides whatever the TPM holds.
  std::atomic<bool> header_due_ = false;    // The header may not say what holds.
  std::atomic<bool> unsettled_ = false;     // The disk may be ahead of the TPM.
  std::atomic<bool> guess_due_ = false;     // A wrong PIN has been granted a move.
  std::atomic<bool> guesses_wait_ = false;  // Others have not.
  std::atomic<std::uint64_t> count_ = 0;

  // For Admit and the three that take turns.
  Deadline retry_ = Deadline::After(0);
  std::int64_t pause_seconds_ = 0;

  mutable std::mutex mutex_;            // Guards the rest, and is never held for long.
  std::string value_;                   // What the TPM last showed, or took.
  std::vector<std::uint32_t> indexes_;  // Of the last reading.
  stored::Header header_;  // The last that was seen, for the names of its storage keys.
  std::string trouble_;
  absl::Status verdict_;
};

}  // namespace mortise::keystore
