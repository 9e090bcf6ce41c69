// A walk through every record of a store as it was at one moment, while changes go on.
#pragma once

#include <string_view>
#include <vector>

#include "keystore/records/frozen_rows.h"
#include "keystore/records/records.h"

namespace mortise::keystore {

// With an empty key name: the roster is lost, so other records may be missing without a trace.
inline constexpr std::string_view kRosterRecord = "roster";

// Is shown each key in order of name, and then its parts. It may use the store.
class RecordVisitor {
 public:
  virtual void OnKey(const StoredKey& key) = 0;
  virtual void OnPart(const StoredKey& key, std::string_view name, SecretBytes plaintext) = 0;
  // `error` names the record too. If it is kKeyRecord, nothing else of that key is shown.
  virtual void OnDamage(std::string_view key_name, std::string_view record,
                        const absl::Status& error) = 0;

 protected:
  ~RecordVisitor() = default;
};

// For one thread at a time.
class StoreWalk {
 public:
  explicit StoreWalk(Records& records) : records_(records), rows_(records) {}

  bool done() const { return done_; }
  // Shows the next few records.
  absl::Status Step(RecordVisitor& visitor);

 private:
  void VisitKey(const FrozenRows::Row& row, RecordVisitor& visitor);
  void VisitPart(const FrozenRows::Row& row, RecordVisitor& visitor);
  // Reports the versions that have not been seen.
  void EndKey(RecordVisitor& visitor);
  void Report(std::string_view record, std::string_view problem, RecordVisitor& visitor);

  Records& records_;
  FrozenRows rows_;
  bool done_ = false;
  StoredKey key_;
  bool key_is_intact_ = false;
  std::vector<bool> seen_versions_;
};

}  // namespace mortise::keystore
