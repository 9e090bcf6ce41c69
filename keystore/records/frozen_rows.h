// A store's rows as they were at one moment, read at leisure while commits go on.
//
// One long snapshot would shut out every commit, and a copy would need room on the disk. Instead
// the rows are read in order, a few at a time, and before a commit touches one that is yet to be
// read, its old content is put aside in memory. A shared store, whose other writers would not do
// that, has snapshots that can simply be kept.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "keystore/records/records.h"

namespace mortise::keystore {

// A damaged index could lead whoever follows Snapshot::RowNames in a circle.
absl::Status CheckRowOrder(const RowName& earlier, const RowName& later);

class FrozenRows final : private CommitWatcher {
 public:
  struct Row {
    RowName name;
    std::string sealed;  // Empty if the store is too damaged to give it.
  };

  // The store must be unsealed for as long as this lives.
  explicit FrozenRows(Records& records);
  ~FrozenRows();

  // The next few rows, which may be none; nothing at the end. Fails with reason::kBackupOvertaken
  // once more has been put aside than may be held.
  absl::StatusOr<std::optional<std::vector<Row>>> Next();
  // Why some rows may be missing without a trace, or OK.
  const absl::Status& gap() const { return gap_; }
  // The root keys as they were when the rows were frozen.
  const RootKeys& root_keys() const { return *root_keys_; }

 private:
  void BeforeCommit(const Change& change) override;

  absl::StatusOr<std::optional<std::vector<Row>>> NextFrom(Records::Reader& reader);

  // These need the mutex.
  absl::StatusOr<std::vector<RowName>> NamesAfter(Records::Reader& reader, const RowName& after,
                                                  std::size_t limit);
  // Nothing if there is no such row, and an empty string if damage keeps it from being read.
  absl::StatusOr<std::optional<std::string>> ReadSealed(Records::Reader& reader,
                                                        const RowName& name) const;
  absl::Status PutAside(Records::Reader& reader, const Change& change);
  absl::Status PutAside(Records::Reader& reader, const RowName& name);

  Records& records_;
  std::optional<absl::StatusOr<Records::Reader>> kept_;  // Of a shared store.
  std::mutex mutex_;                                     // Taken after a snapshot, never before.
  std::shared_ptr<const RootKeys> root_keys_;
  RowName last_read_;
  // Nothing stands for a row that did not exist yet.
  std::map<RowName, std::optional<std::string>> aside_;
  std::size_t aside_bytes_ = 0;
  absl::Status failure_;
  absl::Status gap_;  // Once the roster has failed, the tables themselves are read.
};

}  // namespace mortise::keystore
