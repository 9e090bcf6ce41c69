// From format 1 to format 2, which is the same rows and a roster of them.
#include <utility>

#include "keystore/records/frozen_rows.h"
#include "keystore/records/listed_rows.h"

namespace mortise::keystore {
namespace {

// Few enough that a call which misses the cache hardly notices the wait.
constexpr std::size_t kRowsInOneRead = 256;
// At about 200 bytes each. Ids are random, so each write touches most of their leaves: the more
// entries it has, the fewer times those are written.
constexpr std::size_t kEntriesInOneWrite = 16384;

// Works in bounded memory. A row that does not open is listed as damaged, so that it cannot pass
// for one that never existed.
absl::Status WriteRoster(Storage& storage, const RootKeys& keys,
                         absl::FunctionRef<absl::Status()> go_on) {
  RosterCache cache;
  stored::RosterRoot root;
  RosterEdits edits;
  RowName last;
  for (bool done = false; !done;) {
    RETURN_IF_ERROR(go_on());
    ASSIGN_OR_RETURN(std::unique_ptr<RawSnapshot> snapshot, storage.Read());
    ASSIGN_OR_RETURN(const std::vector<RowName> names,
                     snapshot->SurveyedRowNames(last, kRowsInOneRead, OpensUnder{keys}));
    for (const RowName& name : names) {
      RETURN_IF_ERROR(CheckRowOrder(last, name));
      if (name.key_name != last.key_name) {
        ++edits.more_keys;
        ListRow({name.key_name, ""}, nullptr, edits);  // In case only its parts are left.
      }
      const absl::StatusOr<std::optional<KeyRow>> row = FindUnlistedRow(*snapshot, keys, name);
      if (!absl::IsDataLoss(row.status())) RETURN_IF_ERROR(row.status());
      ListRow(name, row.ok() && row->has_value() ? &**row : nullptr, edits);
      last = name;
    }
    done = names.empty();
    if (!done && edits.entries.size() < kEntriesInOneWrite) continue;

    Roster roster(*snapshot, root, cache);
    ASSIGN_OR_RETURN(std::vector<RosterNode> nodes, roster.Apply(std::exchange(edits, {})));
    if (done) nodes.push_back(roster.SealRoot(keys));
    root = roster.root();
    snapshot.reset();  // The commit would wait for it.
    RETURN_IF_ERROR(storage.Commit({}, nodes));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Records::Migrate(absl::FunctionRef<absl::Status()> go_on) {
  RETURN_IF_ERROR(Read().status());
  if (format_ != 1) return absl::OkStatus();
  ASSIGN_OR_RETURN(const Turn turn, TakeTurn());
  const std::lock_guard lock(commit_mutex_);
  RETURN_IF_ERROR(CheckInPlace());
  return MigrateInTurn(go_on);
}

absl::Status Records::MigrateInTurn(absl::FunctionRef<absl::Status()> go_on) {
  RETURN_IF_ERROR(Read().status());  // Another may have done it during the wait for the turn.
  if (format_ != 1) return absl::OkStatus();
  RETURN_IF_ERROR(storage_->Migrate(
      [&](Storage& storage) { return WriteRoster(storage, *root_keys_, go_on); }));
  format_ = 2;
  log_(LogLevel::kInfo, "migrated the store to format 2, which older releases do not open");
  return absl::OkStatus();
}

}  // namespace mortise::keystore
