// The calls of Records that write.
#include <algorithm>
#include <utility>

#include "keystore/base/bytes.h"
#include "keystore/base/partial_change.h"
#include "keystore/base/reasons.h"
#include "keystore/base/seal_state.h"
#include "keystore/records/records.h"

namespace mortise::keystore {

absl::StatusOr<Records::Turn> Records::TakeTurn() {
  if (sharing() == nullptr) return Turn();
  for (int attempt = 0; attempt < kHeaderAttempts; ++attempt) {
    if (attempt > 0) AwaitHeader();
    absl::StatusOr<Turn> turn = sharing()->TakeTurn();
    if (!turn.ok()) ++write_failures_;
    if (!turn.ok() || IsCurrentHeader((*turn)->header())) return turn;
  }
  return HeaderMovedOn();
}

absl::Status Records::Commit(const Change& change) {
  ASSIGN_OR_RETURN(const Turn turn, TakeTurn());
  const std::lock_guard lock(commit_mutex_);
  const bool was_writable = storage_->writable();
  RETURN_IF_ERROR(CountFailure(PrepareToCommit(), was_writable));
  return CommitInTurn(change);
}

absl::Status Records::Update(absl::FunctionRef<absl::Status(Reader&, Change&)> prepare) {
  ASSIGN_OR_RETURN(const Turn turn, TakeTurn());
  const std::lock_guard lock(commit_mutex_);
  // Migrate before reading, since in format 1 a record that seems absent may have been lost. A
  // failure is reported only later, so that an edit which changes nothing works on a full disk.
  const bool was_writable = storage_->writable();
  const absl::Status prepared = PrepareToCommit();
  Change change;
  {
    ASSIGN_OR_RETURN(Reader reader, Read());
    RETURN_IF_ERROR(prepare(reader, change));
  }
  if (!change.ChangesRows() && !change.header) return absl::OkStatus();
  return prepared.ok() ? CommitInTurn(change) : CountFailure(prepared, was_writable);
}

absl::Status Records::MoveCounterIf(absl::FunctionRef<bool()> is_due) {
  const std::lock_guard lock(commit_mutex_);
  if (!is_due()) return absl::OkStatus();
  const bool was_writable = storage_->writable();
  RETURN_IF_ERROR(CountFailure(PrepareToCommit(), was_writable));
  Change nothing;
  nothing.may_use_reserve = true;
  return CommitInTurn(nothing);
}

void Records::AddWatcher(CommitWatcher& watcher) {
  const std::lock_guard lock(commit_mutex_);
  watchers_.push_back(&watcher);
}

void Records::RemoveWatcher(CommitWatcher& watcher) {
  const std::lock_guard lock(commit_mutex_);
  watchers_.erase(std::remove(watchers_.begin(), watchers_.end(), &watcher), watchers_.end());
}

// The caller holds commit_mutex_, so the root keys cannot change meanwhile.
absl::StatusOr<std::optional<Change>> Records::UnderCurrentKey(const Change& change) const {
  if (root_keys_ == nullptr) return SealedError();
  const auto is_current = [&](const auto& row) {
    return Sealer::ClaimedGeneration(row.sealed) == root_keys_->current.generation();
  };
  if (std::all_of(change.keys.begin(), change.keys.end(), is_current) &&
      std::all_of(change.parts.begin(), change.parts.end(), is_current)) {
    return std::optional<Change>();
  }
  const auto renew = [&](std::string_view key_name, std::string_view name, std::string& sealed) {
    const RecordPlace place{Sealer::ClaimedUid(sealed), key_name, name};
    std::optional<SecretBytes> plaintext = root_keys_->Open(place, sealed);
    if (!plaintext && replaced_keys_ != nullptr) plaintext = replaced_keys_->Open(place, sealed);
    if (!plaintext) {
      return Error(reason::kKeyChanged, "the root key changed during this call: try again");
    }
    sealed = root_keys_->current.Seal(place, *plaintext);
    return absl::OkStatus();
  };
  std::optional<Change> copy = change;
  for (KeyRow& row : copy->keys) RETURN_IF_ERROR(renew(row.name, kKeyRecord, row.sealed));
  for (PartRow& row : copy->parts) RETURN_IF_ERROR(renew(row.key_name, row.name, row.sealed));
  return copy;
}

absl::Status Records::PrepareToCommit() {
  if (sharing() != nullptr || defers_roster_) return absl::OkStatus();
  RETURN_IF_ERROR(CheckInPlace());
  return format_ == 1 ? MigrateInTurn(absl::OkStatus) : absl::OkStatus();
}

absl::Status Records::CommitInTurn(const Change& change) {
  ASSIGN_OR_RETURN(const std::optional<Change> renewed, UnderCurrentKey(change));
  // No snapshot is held while the TPM is asked, so a slow one holds up no use of a key.
  std::optional<stored::CounterTie> tie;
  if (counter_ != nullptr && change.moves_counter) {
    ASSIGN_OR_RETURN(tie, counter_->BeforeCommit());
  }
  for (CommitWatcher* watcher : watchers_) watcher->BeforeCommit(change);
  const bool was_writable = storage_->writable();
  const bool is_real = change.ChangesRows() || change.header;
  const absl::Status stored = CountFailure(Store(renewed ? *renewed : change, tie), was_writable);
  if (HasReason(stored, reason::kStoreUnavailable) || HasReason(stored, reason::kNotReplicated)) {
    return is_real ? MarkMayHaveChanged(stored) : stored;
  }
  RETURN_IF_ERROR(stored);
  ++writes_;
  if (!was_writable && storage_->writable()) log_(LogLevel::kInfo, "the store takes changes again");
  if (was_writable && !storage_->writable()) {
    log_(LogLevel::kError,
         "the store's disk is full: logins are counted in the reserve, and other "
         "changes are refused");
  }

  for (const PartRow& part : change.parts) Intact(part.key_name, part.name);
  for (const RowName& row : change.deleted_parts) Intact(row.key_name, row.part);
  for (const std::string& name : change.deleted_keys) {
    const std::lock_guard lock(damage_mutex_);
    damaged_records_.erase(name);
    rolled_back_keys_.erase(name);
  }
  const absl::Status moved = tie ? counter_->AfterCommit(change, *tie) : absl::OkStatus();
  return is_real ? MarkHasChanged(moved) : moved;
}

absl::Status Records::Store(const Change& change, const std::optional<stored::CounterTie>& tie) {
  std::vector<RosterNode> nodes;
  std::uint64_t keys = 0;
  {
    ASSIGN_OR_RETURN(Reader reader, Read());
    if (ListedRows* listed = reader.listed()) {
      RETURN_IF_ERROR(listed->roster().status());
      stored::RosterRoot& root = listed->roster()->mutable_root();
      if (tie) *root.mutable_tie() = *tie;
      if (change.header) root.set_header_digest(DigestOf(*change.header));
      if (const std::int64_t since = change.uses_recorded_since;
          since != 0 && (root.uses_recorded_since() == 0 || since < root.uses_recorded_since())) {
        root.set_uses_recorded_since(since);
      }
      // To mend a node with one damaged copy, erase an unused name in it: that rewrites both
      // copies.
      RosterEdits mending;
      if (auto name = roster_cache_.TakeSpoilt()) mending.entries[*name + '\0'] = std::nullopt;
      ASSIGN_OR_RETURN(nodes, listed->NodesFor(change, std::move(mending)));
      stored_root_.Attempt(root.SerializeAsString());
      keys = root.keys();
    }
  }
  if (change.header) stored_header_.Attempt(*change.header);
  RETURN_IF_ERROR(storage_->Commit(change, nodes));
  if (change.header) stored_header_.Confirm();
  if (nodes.empty() || sharing() != nullptr) return absl::OkStatus();
  stored_root_.Confirm();
  listed_keys_ = static_cast<std::int64_t>(keys);
  return absl::OkStatus();
}

absl::Status Records::CountFailure(absl::Status status, bool was_writable) {
  if (status.ok() || HasReason(status, reason::kSealed)) return status;
  // CheckInPlace has already logged a replaced store.
  const bool is_news = ++write_failures_ == 1 || was_writable;
  if (is_news && !HasReason(status, reason::kStoreReplaced)) {
    log_(LogLevel::kError, Concat(status.message()));
  }
  return status;
}

}  // namespace mortise::keystore
