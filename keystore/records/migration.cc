#include "keystore/records/migration.h"

#include <utility>

#include "keystore/base/status.h"
#include "keystore/records/frozen_rows.h"
#include "keystore/records/listed_rows.h"

namespace mortise::keystore {
namespace {

// Few enough that a call which misses the cache hardly notices the wait.
constexpr std::size_t kRowsInOneRead = 256;
// At about 200 bytes each. Ids are random, so each write touches most of their leaves: the more
// entries it has, the fewer times those are written.
constexpr std::size_t kEntriesInOneWrite = 16384;

class RosterBuilder {
 public:
  RosterBuilder(Storage& storage, const RootKeys& keys) : storage_(storage), keys_(keys) {}

  bool done() const { return done_; }

  absl::Status Step() {
    RETURN_IF_ERROR(ListMoreRows());
    return done_ || edits_.entries.size() >= kEntriesInOneWrite ? Write() : absl::OkStatus();
  }

 private:
  absl::Status ListMoreRows() {
    ASSIGN_OR_RETURN(const std::unique_ptr<RawSnapshot> snapshot, storage_.Read());
    ASSIGN_OR_RETURN(const std::vector<RowName> names,
                     snapshot->SurveyedRowNames(last_, kRowsInOneRead, OpensUnder{keys_}));
    done_ = names.empty();
    for (const RowName& name : names) {
      RETURN_IF_ERROR(CheckRowOrder(last_, name));
      if (name.key_name != last_.key_name) {
        ++edits_.more_keys;
        ListRow({name.key_name, ""}, nullptr, edits_);  // In case only its parts are left.
      }
      const absl::StatusOr<std::optional<KeyRow>> row = FindUnlistedRow(*snapshot, keys_, name);
      if (!absl::IsDataLoss(row.status())) RETURN_IF_ERROR(row.status());
      ListRow(name, row.ok() && row->has_value() ? &**row : nullptr, edits_);
      last_ = name;
    }
    return absl::OkStatus();
  }

  absl::Status Write() {
    std::vector<RosterNode> nodes;
    {
      ASSIGN_OR_RETURN(const std::unique_ptr<RawSnapshot> snapshot, storage_.Read());
      Roster roster(*snapshot, root_, cache_);
      ASSIGN_OR_RETURN(nodes, roster.Apply(std::exchange(edits_, {})));
      if (done_) nodes.push_back(roster.SealRoot(keys_));
      root_ = roster.root();
    }
    return storage_.Commit({}, nodes);
  }

  Storage& storage_;
  const RootKeys& keys_;
  RosterCache cache_;
  stored::RosterRoot root_;
  RosterEdits edits_;
  RowName last_;
  bool done_ = false;
};

}  // namespace

absl::Status WriteRoster(Storage& storage, const RootKeys& keys,
                         absl::FunctionRef<absl::Status()> go_on) {
  for (RosterBuilder builder(storage, keys); !builder.done();) {
    RETURN_IF_ERROR(go_on());
    RETURN_IF_ERROR(builder.Step());
  }
  return absl::OkStatus();
}

}  // namespace mortise::keystore
