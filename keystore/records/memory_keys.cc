#include "keystore/records/memory_keys.h"

#include <utility>

#include "core/host/system_random.h"
#include "keystore/base/limits.h"
#include "keystore/base/reasons.h"

namespace mortise::keystore {
namespace {

std::shared_ptr<const Sealer> NewMemorySealer() {
  SecretBytes secret(32);
  host::SystemRandom().Fill(secret);
  return std::make_shared<const Sealer>(Uid{}, /*generation=*/0, std::move(secret));
}

MemoryRecords Changed(MemoryRecords records, const Change& change) {
  for (const RowName& row : change.deleted_parts) records.parts.erase(row.part);
  for (const KeyRow& row : change.keys) records.key = row.sealed;
  for (const PartRow& row : change.parts) records.parts[row.name] = row.sealed;
  records.bytes = records.key.size();
  for (const auto& [name, sealed] : records.parts) records.bytes += name.size() + sealed.size();
  return records;
}

}  // namespace

MemoryKeys::MemoryKeys() : sealer_(NewMemorySealer()) {}

std::shared_ptr<const Sealer> MemoryKeys::sealer() const {
  const std::lock_guard lock(mutex_);
  return sealer_;
}

std::shared_ptr<const MemoryRecords> MemoryKeys::Find(std::string_view name) const {
  const std::lock_guard lock(mutex_);
  const auto found = keys_.find(name);
  return found == keys_.end() || found->second->deadline.Passed() ? nullptr : found->second;
}

std::vector<std::string> MemoryKeys::Names(std::string_view from, std::string_view until,
                                           std::size_t limit) const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> names;
  for (auto key = keys_.lower_bound(from);
       key != keys_.end() && key->first < until && names.size() < limit; ++key) {
    if (!key->second->deadline.Passed()) names.push_back(key->first);
  }
  return names;
}

absl::Status MemoryKeys::Commit(const std::string& name, const MemoryRecords& before,
                                const Change& change) {
  auto after = std::make_shared<const MemoryRecords>(Changed(before, change));
  const std::lock_guard lock(mutex_);
  const auto old = keys_.find(name);
  const bool is_new = old == keys_.end();
  const std::size_t others = bytes_ - (is_new ? 0 : old->second->bytes);
  if (!change.deleted_keys.empty()) {
    keys_.erase(name);
    bytes_ = others;
    return absl::OkStatus();
  }
  if ((is_new && keys_.size() >= kMaxMemoryKeys) || others + after->bytes > kMaxMemoryKeyBytes) {
    return Error(reason::kLimitExceeded, "memory holds at most ", kMaxMemoryKeys,
                 " keys with a lifetime, in ", kMaxMemoryKeyBytes >> 20,
                 " MiB: delete some, or give them shorter lifetimes");
  }
  bytes_ = others + after->bytes;
  keys_[name] = std::move(after);
  return absl::OkStatus();
}

std::vector<std::string> MemoryKeys::RemoveExpired() {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> names;
  for (const auto& [name, records] : keys_) {
    if (!records->deadline.Passed()) continue;
    names.push_back(name);
    bytes_ -= records->bytes;
  }
  for (const std::string& name : names) keys_.erase(name);
  return names;
}

void MemoryKeys::Clear() {
  const std::lock_guard lock(mutex_);
  sealer_ = NewMemorySealer();
  keys_.clear();
  bytes_ = 0;
}

std::size_t MemoryKeys::count() const {
  const std::lock_guard lock(mutex_);
  return keys_.size();
}

}  // namespace mortise::keystore
