#include "keystore/custody/reseal.h"

#include <chrono>
#include <thread>
#include <utility>

#include "keystore/base/status.h"
#include "keystore/records/frozen_rows.h"

namespace mortise::keystore {
namespace {

constexpr std::size_t kResealRows = 256;
constexpr std::size_t kResealBytes = 1 << 20;

class Resealer {
 public:
  explicit Resealer(Records& records) : records_(records) {}

  bool done() const { return done_; }
  std::uint64_t damaged() const { return damaged_; }

  absl::Status PrepareBatch(Records::Reader& reader, Change& change) {
    ASSIGN_OR_RETURN(const std::vector<RowName> names,
                     reader.snapshot().RowNames(last_, kResealRows));
    done_ = names.empty();
    bytes_ = 0;
    for (const RowName& name : names) {
      if (bytes_ >= kResealBytes) break;
      RETURN_IF_ERROR(CheckRowOrder(last_, name));
      const absl::Status status = Add(reader, name, change);
      if (absl::IsDataLoss(status)) {
        NoteDamage(name);
      } else {
        RETURN_IF_ERROR(status);
      }
      last_ = name;
    }
    return absl::OkStatus();
  }

 private:
  absl::Status Add(Records::Reader& reader, const RowName& name, Change& change) {
    ASSIGN_OR_RETURN(std::optional<KeyRow> row, reader.snapshot().Row(name));
    if (!row || !Renew(reader.root_keys(), name, row->sealed)) return absl::OkStatus();
    if (name.part.empty()) {
      change.keys.push_back(*std::move(row));
    } else {
      change.parts.push_back({name.key_name, name.part, std::move(row->sealed)});
    }
    return absl::OkStatus();
  }

  // False if the record is to stay as it is.
  bool Renew(const RootKeys& keys, const RowName& name, std::string& sealed) {
    if (Sealer::ClaimedGeneration(sealed) == keys.current.generation()) return false;
    const RecordPlace place{Sealer::ClaimedUid(sealed), name.key_name, RecordNameOf(name)};
    const std::optional<SecretBytes> plaintext = keys.Open(place, sealed);
    if (!plaintext) {
      NoteDamage(name);
      return false;
    }
    sealed = keys.current.Seal(place, *plaintext);
    bytes_ += sealed.size();
    return true;
  }

  void NoteDamage(const RowName& name) {
    ++damaged_;
    records_.Damaged(name.key_name, RecordNameOf(name), "does not open").IgnoreError();
  }

  Records& records_;
  RowName last_;
  std::size_t bytes_ = 0;
  std::uint64_t damaged_ = 0;
  bool done_ = false;
};

}  // namespace

absl::StatusOr<std::uint64_t> ResealRecords(const Caller& caller, Records& records) {
  Resealer resealer(records);
  while (!resealer.done()) {
    RETURN_IF_ERROR(caller.CheckWaiting());
    RETURN_IF_ERROR(records.Update([&](Records::Reader& reader, Change& change) {
      return resealer.PrepareBatch(reader, change);
    }));
    // A mutex is not fair: without a pause, those who wait to commit would never get their turn.
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return resealer.damaged();
}

}  // namespace mortise::keystore
