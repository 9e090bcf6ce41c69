// Where sealed records are kept. Storage sees names, ids and schedules, and nothing else of a key.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/host/status_macros.h"

namespace mortise::keystore {

// A rotation period, in microseconds since 1970. It is indexed, to find work without a scan.
struct Schedule {
  std::int64_t since = 0;
  std::int64_t due = 0;

  bool operator==(const Schedule& other) const { return since == other.since && due == other.due; }
  bool operator!=(const Schedule& other) const { return !(*this == other); }
};

struct KeyRow {
  std::string name;
  std::string sealed;
  std::optional<Schedule> schedule;
  std::string lookup_id;  // StoredKey::LookupId. It is indexed, and several keys may share one.
};

// Anything that belongs to a key and goes with it, such as "version/7".
struct PartRow {
  std::string key_name;
  std::string name;
  std::string sealed;
};

inline constexpr std::string_view kVersionPrefix = "version/";
// Parts whose names start with this are indexed, so that a key can be found by what it has.
inline constexpr std::string_view kMarkPrefix = "mark/";

// Names any row. In their order, a key's own row comes just before its parts.
struct RowName {
  std::string key_name;
  std::string part;  // Empty for the key's own row.

  bool operator<(const RowName& other) const {
    return std::tie(key_name, part) < std::tie(other.key_name, other.part);
  }
};

// A piece of the roster, which keystore/records/roster.h describes. Storage keeps each one twice.
struct RosterNode {
  std::int64_t id = 0;
  std::string content;  // Empty, to delete it.
};
inline constexpr std::int64_t kRosterRootId = 0;

// One transaction. Deletions come first, and rows replace those of the same name.
struct Change {
  bool ChangesRows() const {
    return !(keys.empty() && parts.empty() && deleted_keys.empty() && deleted_parts.empty());
  }

  std::vector<KeyRow> keys;
  std::vector<PartRow> parts;
  std::vector<std::string> deleted_keys;  // With their parts.
  std::vector<RowName> deleted_parts;
  std::optional<std::string> header;
  // On a full disk, it may take the room that Storage::KeepReserve holds.
  bool may_use_reserve = false;
  // Where there is a TPM, no copy of the store from before this change opens once it is
  // acknowledged. That wears the TPM, so clear it for a frequent change that restricts nothing.
  bool moves_counter = true;
  // For the roster's root, which keeps the earliest that is not zero.
  std::int64_t uses_recorded_since = 0;
};

// A consistent view. It may hold up other readers and every commit: keep it for a few reads only,
// and never take two on one thread.
class Snapshot {
 public:
  using Names = absl::StatusOr<std::vector<std::string>>;

  virtual ~Snapshot() = default;

  // A part has only `sealed`.
  virtual absl::StatusOr<std::optional<KeyRow>> Row(const RowName& name) = 0;
  virtual absl::StatusOr<bool> HasParts(std::string_view key_name) = 0;
  // In byte order: from <= name < until.
  virtual Names KeyNames(std::string_view from, std::string_view until, std::size_t limit) = 0;
  virtual Names PartNames(std::string_view key_name, std::string_view from, std::string_view until,
                          std::size_t limit) = 0;
  // The rows that follow `after`, in order. It reads no record, so a damaged one cannot stop it.
  virtual absl::StatusOr<std::vector<RowName>> RowNames(const RowName& after,
                                                        std::size_t limit) = 0;
  // The keys that have the part `mark`, whose name starts with kMarkPrefix: from <= name, in order.
  virtual Names MarkedKeyNames(std::string_view mark, std::string_view from, std::size_t limit) = 0;
  // In byte order, from `from` on.
  virtual Names KeyNamesWithId(std::string_view lookup_id, std::string_view from,
                               std::size_t limit) = 0;
  // The keys whose period has ended by `due_by` or begins after `since_after`, in a steady order.
  virtual Names ScheduledKeyNames(std::int64_t due_by, std::int64_t since_after, std::size_t offset,
                                  std::size_t limit) = 0;
};

// What the tables hold, which nothing vouches for: a row that they lack may have been lost.
class RawSnapshot : public Snapshot {
 public:
  // Whether these sealed bytes were made for a row of this name.
  using Opens = absl::FunctionRef<bool(const RowName& name, std::string_view sealed)>;
  // One that is missing or cannot be read is empty.
  using Copies = std::array<std::string, 2>;

  virtual absl::StatusOr<std::string> Header() = 0;
  // False in format 1.
  virtual bool has_roster() const = 0;
  virtual absl::StatusOr<Copies> RosterCopies(std::int64_t id) = 0;
  // What is wrong with the tables and indexes themselves, in words. It reads the whole store.
  virtual absl::StatusOr<std::vector<std::string>> StructuralFaults() = 0;

  // One damaged entry of an index misleads the search for its neighbours too. These two find what
  // it hides, and may read the whole store to do so. The defaults find nothing hidden.
  //
  // The rows of this name that open, but that Row does not reach. A part has only `sealed`.
  virtual absl::StatusOr<std::vector<KeyRow>> Strays(const RowName& /*name*/, Opens /*opens*/) {
    return std::vector<KeyRow>();
  }
  // As RowNames, with the strays. DATA_LOSS, if damage leaves some names unknown.
  virtual absl::StatusOr<std::vector<RowName>> SurveyedRowNames(const RowName& after,
                                                                std::size_t limit,
                                                                Opens /*opens*/) {
    return RowNames(after, limit);
  }
};

class Sharing;

// Thread-safe.
class Storage {
 public:
  virtual ~Storage() = default;

  virtual absl::StatusOr<std::unique_ptr<RawSnapshot>> Read() = 0;
  absl::StatusOr<std::string> ReadHeader() {
    const absl::StatusOr<std::unique_ptr<RawSnapshot>> snapshot = Read();
    return snapshot.ok() ? (*snapshot)->Header() : snapshot.status();
  }

  // All or nothing, and durable once it returns OK. After an error it may be either: read again.
  virtual absl::Status Commit(const Change& change, const std::vector<RosterNode>& roster) = 0;

  // Takes a store from format 1 to format 2. `write_roster` commits the roster's nodes to the
  // storage that it is given, and the root last: until that is durable, the store has format 1.
  // Nothing else may commit meanwhile.
  virtual absl::Status Migrate(absl::FunctionRef<absl::Status(Storage&)> write_roster) = 0;

  // Fails with reason::kStoreReplaced if the next start would not open the file that is open now.
  // The next snapshot shows what the disk holds, and not what was cached.
  virtual absl::Status CheckInPlace() { return absl::OkStatus(); }
  // Sets room aside for Change::may_use_reserve, unless that is done or there is none.
  virtual void KeepReserve() {}

  // These three wait for nothing.
  virtual void NoteDamage() {}  // A record has been found damaged for the first time.
  virtual std::uint64_t key_count() const = 0;
  virtual bool writable() const = 0;  // As last seen.

  // Null unless other daemons may use the store too.
  virtual Sharing* sharing() { return nullptr; }
};

}  // namespace mortise::keystore
