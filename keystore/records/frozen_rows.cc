#include "keystore/records/frozen_rows.h"

#include <utility>

#include "keystore/base/reasons.h"

namespace mortise::keystore {
namespace {

// Few enough that a call which misses the cache hardly notices the wait.
constexpr std::size_t kFrozenRowsAtOnce = 64;
constexpr std::size_t kFrozenBytesAtOnce = 256 << 10;
constexpr std::size_t kMaxAsideBytes = 16 << 20;

std::size_t AsideCost(const RowName& name, const std::optional<std::string>& sealed) {
  constexpr std::size_t kNodeBytes = 192;
  return kNodeBytes + name.key_name.size() + name.part.size() + (sealed ? sealed->size() : 0);
}

}  // namespace

absl::Status CheckRowOrder(const RowName& earlier, const RowName& later) {
  if (earlier < later) return absl::OkStatus();
  return Error(reason::kDamagedStore, "the store's list of records is damaged at key ",
               Quote(later.key_name), ": restore the store from a backup");
}

// The root keys change only after a commit. So whichever of this constructor and BeforeCommit takes
// them first gets the keys that were current when the watching began.
FrozenRows::FrozenRows(Records& records) : records_(records) {
  if (records_.sharing() == nullptr) {
    records_.AddWatcher(*this);
  } else if (kept_.emplace(records_.Read()).ok()) {
    root_keys_ = std::make_shared<const RootKeys>((*kept_)->root_keys());
  }
  const std::lock_guard lock(mutex_);
  if (root_keys_ == nullptr) root_keys_ = records_.root_keys();
}

FrozenRows::~FrozenRows() { records_.RemoveWatcher(*this); }

absl::StatusOr<std::optional<std::vector<FrozenRows::Row>>> FrozenRows::Next() {
  if (kept_) return kept_->ok() ? NextFrom(**kept_) : kept_->status();
  ASSIGN_OR_RETURN(Records::Reader reader, records_.Read());
  return NextFrom(reader);
}

absl::StatusOr<std::optional<std::vector<FrozenRows::Row>>> FrozenRows::NextFrom(
    Records::Reader& reader) {
  const std::lock_guard lock(mutex_);
  RETURN_IF_ERROR(failure_);
  ASSIGN_OR_RETURN(const std::vector<RowName> live,
                   NamesAfter(reader, last_read_, kFrozenRowsAtOnce));
  if (live.empty() && aside_.empty()) return std::optional<std::vector<Row>>();

  // Merges the live rows with those put aside, which take precedence. The steps are limited to the
  // number of live rows asked for, so the merge cannot run past a live row that was not fetched.
  std::vector<Row> rows;
  auto next_live = live.begin();
  for (std::size_t steps = 0, bytes = 0; steps < kFrozenRowsAtOnce && bytes < kFrozenBytesAtOnce;
       ++steps) {
    const bool has_live = next_live != live.end();
    std::optional<std::string> sealed;
    if (!aside_.empty() && !(has_live && *next_live < aside_.begin()->first)) {
      auto node = aside_.extract(aside_.begin());
      aside_bytes_ -= AsideCost(node.key(), node.mapped());
      last_read_ = std::move(node.key());
      sealed = std::move(node.mapped());
      if (has_live && !(last_read_ < *next_live)) ++next_live;
    } else if (has_live) {
      RETURN_IF_ERROR(CheckRowOrder(last_read_, *next_live));
      last_read_ = *next_live++;
      ASSIGN_OR_RETURN(sealed, ReadSealed(reader, last_read_));
      if (!sealed) sealed = "";  // It is listed, but not there.
    } else {
      break;
    }
    if (!sealed) continue;
    bytes += sealed->size();
    rows.push_back({last_read_, *std::move(sealed)});
  }
  return std::optional(std::move(rows));
}

absl::StatusOr<std::vector<RowName>> FrozenRows::NamesAfter(Records::Reader& reader,
                                                            const RowName& after,
                                                            std::size_t limit) {
  if (reader.listed() != nullptr && gap_.ok()) {
    absl::StatusOr<std::vector<RowName>> names = reader.listed()->RowNames(after, limit);
    if (!absl::IsDataLoss(names.status())) return names;
    gap_ = names.status();
  }
  return reader.raw().SurveyedRowNames(after, limit, OpensUnder{reader.root_keys()});
}

absl::StatusOr<std::optional<std::string>> FrozenRows::ReadSealed(Records::Reader& reader,
                                                                  const RowName& name) const {
  absl::StatusOr<std::optional<KeyRow>> row =
      reader.listed() != nullptr && gap_.ok()
          ? reader.listed()->Row(name)
          : FindUnlistedRow(reader.raw(), reader.root_keys(), name);
  if (absl::IsDataLoss(row.status())) return std::optional<std::string>("");
  RETURN_IF_ERROR(row.status());
  return row->has_value() ? std::optional(std::move((*row)->sealed)) : std::nullopt;
}

void FrozenRows::BeforeCommit(const Change& change) {
  absl::StatusOr<Records::Reader> reader = records_.Read();
  const std::lock_guard lock(mutex_);
  if (root_keys_ == nullptr) root_keys_ = records_.root_keys();
  if (!failure_.ok()) return;
  // A failure here ends the reading, and never stops the commit.
  failure_ = reader.ok() ? PutAside(*reader, change) : reader.status();
  if (!failure_.ok()) aside_.clear();
}

absl::Status FrozenRows::PutAside(Records::Reader& reader, const Change& change) {
  for (const KeyRow& row : change.keys) RETURN_IF_ERROR(PutAside(reader, RowName{row.name, ""}));
  for (const PartRow& row : change.parts) {
    RETURN_IF_ERROR(PutAside(reader, RowName{row.key_name, row.name}));
  }
  for (const RowName& name : change.deleted_parts) RETURN_IF_ERROR(PutAside(reader, name));
  for (const std::string& key_name : change.deleted_keys) {
    // One row after another, until those of the next key.
    for (RowName name{key_name, ""}; name.key_name == key_name;) {
      RETURN_IF_ERROR(PutAside(reader, name));
      ASSIGN_OR_RETURN(std::vector<RowName> next, NamesAfter(reader, name, 1));
      if (next.empty() || !(name < next[0])) break;
      name = std::move(next[0]);
    }
  }
  return absl::OkStatus();
}

absl::Status FrozenRows::PutAside(Records::Reader& reader, const RowName& name) {
  if (!(last_read_ < name) || aside_.count(name) != 0) return absl::OkStatus();
  ASSIGN_OR_RETURN(std::optional<std::string> sealed, ReadSealed(reader, name));
  aside_bytes_ += AsideCost(name, sealed);
  if (aside_bytes_ > kMaxAsideBytes) {
    return Error(reason::kBackupOvertaken, "over ", kMaxAsideBytes >> 20,
                 " MiB of records changed while the backup was being read: begin it again");
  }
  aside_.emplace(name, std::move(sealed));
  return absl::OkStatus();
}

}  // namespace mortise::keystore
