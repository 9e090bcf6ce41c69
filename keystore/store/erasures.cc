#include "keystore/store/erasures.h"

#include <algorithm>

#include "keystore/base/partial_change.h"
#include "keystore/base/reasons.h"

namespace mortise::keystore {
namespace {

// Erases the key if its own wait is over, and otherwise the versions whose waits are.
absl::Status EraseWhatIsDue(Keyring& keyring, const Caller& caller, const std::string& name) {
  constexpr std::size_t kVersionsAtOnce = 256;
  const Options& options = keyring.options();
  std::vector<std::uint32_t> erased;
  const auto is_over = [&](const StoredKey& key, const stored::Wait* wait) {
    return wait != nullptr && keyring.countdowns().Remaining(key, *wait) == 0;
  };
  const auto announce = [&](std::uint32_t version) {
    erased.push_back(version);
    return options.before_erasure ? options.before_erasure(name, version) : absl::OkStatus();
  };
  // Each looks again under the lock, since an undelete may have come first.
  const auto overtaken = [] { return Error(reason::kKeyChanged, "nothing is due"); };
  const auto check_key = [&](const absl::StatusOr<StoredKey>& key) -> absl::Status {
    RETURN_IF_ERROR(key.status());
    return is_over(*key, key->WaitFor(0)) ? announce(0) : overtaken();
  };
  const auto destroy_versions = [&](KeyEditor& editor) -> absl::Status {
    const StoredKey before = editor.key();
    for (const stored::Wait& wait : before.record.waits()) {
      if (wait.version() == 0 || !is_over(before, &wait)) continue;
      RETURN_IF_ERROR(editor.Destroy(wait.version()));
      RETURN_IF_ERROR(announce(wait.version()));
      if (erased.size() == kVersionsAtOnce) break;
    }
    return erased.empty() ? overtaken() : absl::OkStatus();
  };

  ASSIGN_OR_RETURN(const StoredKey key, keyring.records().ReadKeyEvenIfDeleted(name));
  const absl::Status outcome =
      is_over(key, key.WaitFor(0))
          ? keyring.Delete(caller, name, check_key)
          : keyring.EditEvenIfDeleted(caller, name, destroy_versions).status();
  if (MayHaveChanged(outcome) && options.after_doubtful_erasure) {
    options.after_doubtful_erasure(name, outcome);
  }
  RETURN_IF_ERROR(outcome);
  for (const std::uint32_t version : erased) {
    if (options.after_erasure) options.after_erasure(name, version);
    keyring.Log(LogLevel::kInfo, "erased ", version != 0 ? Concat("version ", version, " of ") : "",
                "key ", Quote(name), ", because its recovery window ended");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status TendErasures(Keyring& keyring, const Caller& caller) {
  for (const std::string& name : keyring.countdowns().Due()) {
    absl::Status status = EraseWhatIsDue(keyring, caller, name);
    if (absl::IsNotFound(status) || absl::IsAborted(status) || absl::IsDataLoss(status) ||
        HasReason(status, reason::kDeletionProtected)) {
      keyring.Outdate(name);  // The next round learns what has become of it.
    } else if (!status.ok()) {
      if (caller.CheckWaiting().ok()) {
        keyring.Log(LogLevel::kWarning, "the recovery window of key ", Quote(name),
                    " has ended, but nothing can be erased yet: ", status.message());
      }
      return status;
    }
  }
  return SaveCountdowns(keyring, keyring.countdowns().WorthSaving());
}

absl::Status SaveCountdowns(Keyring& keyring, const std::vector<std::string>& names) {
  // On a shared store each key costs round trips, during which no replica can write.
  const std::size_t most = keyring.records().sharing() != nullptr ? 16 : 256;
  for (std::size_t begin = 0; begin < names.size(); begin += most) {
    const std::size_t end = std::min(begin + most, names.size());
    RETURN_IF_ERROR(keyring.EditParts([&](Records::Reader& reader, Change& change) {
      change.moves_counter = false;  // An older copy only waits longer.
      for (std::size_t i = begin; i < end; ++i) {
        absl::StatusOr<StoredKey> key = reader.KeyEvenIfDeleted(names[i]);
        if (absl::IsNotFound(key.status()) || absl::IsDataLoss(key.status())) continue;
        if (!key.ok()) return key.status();
        bool changed = false;
        for (stored::Wait& wait : *key->record.mutable_waits()) {
          const std::int64_t remaining = keyring.countdowns().Remaining(*key, wait);
          changed |= remaining != wait.remaining();
          wait.set_remaining(remaining);
        }
        if (changed) change.keys.push_back(keyring.records().Seal(*key));
      }
      return absl::OkStatus();
    }));
    for (std::size_t i = begin; i < end; ++i) keyring.countdowns().NoteSaved(names[i]);
  }
  return absl::OkStatus();
}

}  // namespace mortise::keystore
