#include "keystore/records/records.h"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <iterator>
#include <thread>
#include <utility>

#include "absl/strings/ascii.h"
#include "keystore/base/limits.h"
#include "keystore/base/reasons.h"
#include "keystore/base/seal_state.h"

namespace mortise::keystore {
namespace {

constexpr std::string_view kNotAuthentic = "has been changed, moved or copied from another store";
constexpr std::size_t kLengthBytes = 4;
constexpr std::size_t kMaxDamagedKeys = 10'000;  // That are logged and counted.

}  // namespace

std::string VersionRecord(std::uint32_t version) { return Concat(kVersionPrefix, version); }

std::uint32_t VersionOfRecord(std::string_view name) {
  if (name.size() <= kVersionPrefix.size()) return 0;
  std::uint32_t version = 0;
  std::from_chars(name.data() + kVersionPrefix.size(), name.data() + name.size(), version);
  return name == VersionRecord(version) ? version : 0;
}

SecretBytes JoinRecord(const google::protobuf::MessageLite& message, core::ByteView secret) {
  const auto length = static_cast<std::uint32_t>(message.ByteSizeLong());
  SecretBytes plaintext(kLengthBytes + length + secret.size());
  core::StoreBigEndian(length, plaintext.data());
  message.SerializeWithCachedSizesToArray(plaintext.data() + kLengthBytes);
  core::Copy(secret, core::MutableBytes(plaintext).last(secret.size()));
  return plaintext;
}

std::optional<SecretBytes> SplitRecord(const std::optional<SecretBytes>& plaintext,
                                       google::protobuf::MessageLite& message) {
  if (!plaintext) return std::nullopt;
  core::ByteView rest = *plaintext;
  const std::optional<core::ByteView> field = TakeField<std::uint32_t>(rest);
  if (field && message.ParseFromArray(field->data(), static_cast<int>(field->size()))) {
    return ToSecretBytes(rest);
  }
  return std::nullopt;
}

const v1::KeyVersion* StoredKey::Recent(std::uint32_t version) const {
  for (const v1::KeyVersion& info : record.recent()) {
    if (info.version() == version) return &info;
  }
  return nullptr;
}

const stored::Wait* StoredKey::WaitFor(std::uint32_t version) const {
  const auto found =
      std::partition_point(record.waits().begin(), record.waits().end(),
                           [&](const stored::Wait& wait) { return wait.version() < version; });
  return found != record.waits().end() && found->version() == version ? &*found : nullptr;
}

void DescribeWait(const stored::Wait& wait, std::int64_t remaining, v1::PendingErasure& out) {
  out.mutable_request_time()->set_seconds(wait.request_time());
  out.mutable_remaining()->set_seconds((remaining + 999'999) / 1'000'000);
}

absl::Status KeyDeletedError(std::string_view name) {
  return Error(reason::kKeyDeleted, "key ", Quote(name), " has been deleted: until its recovery ",
               "window ends, `mortise key undelete` brings it back");
}

bool StoredKey::RenewalIsStaged() const {
  return IsCertified() && !record.newest_enabled().empty() &&
         record.newest_enabled(0) > record.primary_version();
}

bool StoredKey::MayRotateItself() const {
  return !record.shared() && in_memory == nullptr && !IsDeleted() &&
         Primary().state() == v1::VERSION_STATE_ENABLED && record.latest_version() < kMaxVersions;
}

std::optional<Schedule> StoredKey::GetSchedule() const {
  const google::protobuf::Duration& period = record.policy().rotation_period();
  if (period.seconds() == 0 || !MayRotateItself() || RenewalIsStaged()) return std::nullopt;
  const std::int64_t since = record.primary_since();
  return Schedule{since, since + period.seconds() * 1'000'000 + period.nanos() / 1000};
}

std::string StoredKey::LookupId() const {
  const auto chosen = record.labels().find(kIdLabel);
  return chosen != record.labels().end() ? absl::AsciiStrToLower(chosen->second) : ToHex(uid);
}

bool StoredKey::FitsFormat1() const {
  if (record.authority()) return false;
  for (const v1::KeyPolicy* policy = &record.policy();; policy = &policy->derived().policy()) {
    if (policy->frozen() || policy->has_recovery_window() || policy->tag_bytes() != 0 ||
        !policy->forbidden_uses().empty() || !policy->signature_schemes().empty()) {
      return false;
    }
    if (!policy->has_derived()) return true;
  }
}

void StoredKey::Describe(v1::Key& out) const {
  out.set_name(name);
  out.set_uid(ToHex(uid));
  out.set_algorithm(record.algorithm());
  out.set_primary_version(record.primary_version());
  *out.mutable_versions() = record.recent();
  *out.mutable_policy() = record.policy();
  *out.mutable_labels() = record.labels();
  out.set_authority(record.authority());
  if (const stored::Wait* wait = WaitFor(0)) {
    DescribeWait(*wait, wait->remaining(), *out.mutable_deletion());
  }
  for (v1::KeyVersion& version : *out.mutable_versions()) {
    const stored::Wait* wait = WaitFor(version.version());
    if (wait != nullptr) DescribeWait(*wait, wait->remaining(), *version.mutable_destruction());
  }
}

template <class T>
absl::StatusOr<T> Records::Checked(absl::StatusOr<T> read, std::string_view key_name,
                                   std::string_view record_name) {
  if (read.ok()) return read;
  if (HasReason(read.status(), reason::kDamagedRecord)) {
    return Damaged(key_name, record_name, Concat(read.status().message()));
  }
  ++read_failures_;
  if (!absl::IsDataLoss(read.status())) return read;
  return Damaged(key_name, record_name, "lies in a damaged part of the store's file");
}

Records::Reader::Reader(Records& records, std::unique_ptr<RawSnapshot> raw,
                        std::shared_ptr<const RootKeys> root_keys)
    : records_(records), raw_(std::move(raw)), root_keys_(std::move(root_keys)) {
  if (!raw_->has_roster()) return;
  listed_ = std::make_unique<ListedRows>(*raw_, *root_keys_,
                                         Roster::Open(*raw_, *root_keys_, records_.roster_cache_));
}

absl::StatusOr<std::optional<std::string>> Records::Reader::SealedPart(const StoredKey& key,
                                                                       std::string_view name) {
  if (key.in_memory) {
    const auto part = key.in_memory->parts.find(name);
    return part == key.in_memory->parts.end() ? std::nullopt : std::optional(part->second);
  }
  ASSIGN_OR_RETURN(std::optional<KeyRow> row,
                   records_.Checked(snapshot().Row({key.name, std::string(name)}), key.name, name));
  return row ? std::optional(std::move(row->sealed)) : std::nullopt;
}

std::optional<SecretBytes> Records::Reader::Open(const StoredKey& key, std::string_view name,
                                                 std::string_view sealed) const {
  const RecordPlace place{key.uid, key.name, name};
  return key.in_memory ? records_.memory_.sealer()->Open(place, sealed)
                       : root_keys_->Open(place, sealed);
}

absl::StatusOr<StoredKey> Records::Reader::Key(std::string_view name) {
  absl::StatusOr<StoredKey> key = KeyEvenIfDeleted(name);
  if (key.ok() && key->IsDeleted()) return KeyDeletedError(name);
  return key;
}

absl::StatusOr<StoredKey> Records::Reader::KeyEvenIfDeleted(std::string_view name) {
  if (const std::shared_ptr<const MemoryRecords> held = records_.memory_.Find(name)) {
    StoredKey key{std::string(name), Sealer::ClaimedUid(held->key), {}, held};
    // This fails only if the store was sealed after Find, which replaces the sealing key.
    if (!SplitRecord(Open(key, kKeyRecord, held->key), key.record)) return SealedError();
    return key;
  }
  ASSIGN_OR_RETURN(const std::optional<KeyRow> row,
                   records_.Checked(snapshot().Row({std::string(name), ""}), name, kKeyRecord));
  if (!row) {
    ASSIGN_OR_RETURN(const bool orphans,
                     records_.Checked(snapshot().HasParts(name), name, kKeyRecord));
    if (orphans && name != kTombstones) return records_.Damaged(name, kKeyRecord, "is missing");
    return Error(reason::kKeyNotFound, "there is no key ", Quote(name),
                 ": check the name, or create it");
  }
  StoredKey key{std::string(name), Sealer::ClaimedUid(row->sealed), {}};
  if (!SplitRecord(Open(key, kKeyRecord, row->sealed), key.record) ||
      key.Recent(key.record.primary_version()) == nullptr) {
    return records_.Damaged(name, kKeyRecord, kNotAuthentic);
  }
  if (row->schedule != key.GetSchedule()) {
    return records_.Damaged(name, kKeyRecord, "has had its schedule changed");
  }
  if (row->lookup_id != key.LookupId()) {
    return records_.Damaged(name, kKeyRecord, "has had its id changed");
  }
  records_.Intact(name, kKeyRecord);
  return key;
}

absl::StatusOr<StoredVersion> Records::Reader::Version(const StoredKey& key, std::uint32_t number) {
  if (number == 0 || number > key.record.latest_version()) {
    return Error(reason::kVersionNotFound, "key ", Quote(key.name), " has no version ", number,
                 ": its newest is ", key.record.latest_version());
  }
  const std::string name = VersionRecord(number);
  ASSIGN_OR_RETURN(const std::optional<std::string> sealed, SealedPart(key, name));
  if (!sealed) return records_.Damaged(key.name, name, "is missing");

  StoredVersion version;
  std::optional<SecretBytes> material = SplitRecord(Open(key, name, *sealed), version.record);
  if (!material) return records_.Damaged(key.name, name, kNotAuthentic);
  const v1::KeyVersion* copy = key.Recent(number);
  if (copy != nullptr && copy->state() != version.record.info().state()) {
    return records_.Damaged(key.name, name, "is not of the same age as its key");
  }
  records_.Intact(key.name, name);
  version.material = *std::move(material);
  return version;
}

absl::StatusOr<std::optional<SecretBytes>> Records::Reader::Part(const StoredKey& key,
                                                                 std::string_view name) {
  ASSIGN_OR_RETURN(const std::optional<std::string> sealed, SealedPart(key, name));
  if (!sealed) return std::optional<SecretBytes>();
  std::optional<SecretBytes> plaintext = Open(key, name, *sealed);
  if (!plaintext) return records_.Damaged(key.name, name, kNotAuthentic);
  records_.Intact(key.name, name);
  return plaintext;
}

Snapshot::Names Records::Reader::PartNames(const StoredKey& key, std::string_view prefix,
                                           std::string_view after, std::size_t limit) {
  // Names are printable ASCII, so \x01 sorts before any character of a name, and \x7f after.
  const std::string from = std::max(std::string(prefix), Concat(after, "\x01"));
  return snapshot().PartNames(key.name, from, Concat(prefix, "\x7f"), limit);
}

Snapshot::Names Records::Reader::KeyNames(std::string_view from, std::string_view until,
                                          std::size_t limit) {
  ASSIGN_OR_RETURN(const auto on_disk, snapshot().KeyNames(from, until, limit));
  const std::vector<std::string> in_memory = records_.memory_.Names(from, until, limit);
  std::vector<std::string> names;
  std::set_union(on_disk.begin(), on_disk.end(), in_memory.begin(), in_memory.end(),
                 std::back_inserter(names));
  names.resize(std::min(names.size(), limit));
  return names;
}

Records::Records(std::unique_ptr<Storage> storage, const Uid& store_id, LogFunction log)
    : storage_(std::move(storage)), store_id_(store_id), log_(std::move(log)) {}

std::shared_ptr<const RootKeys> Records::root_keys() const {
  const std::lock_guard lock(keys_mutex_);
  return root_keys_;
}

void Records::SetRootKeys(std::shared_ptr<const RootKeys> keys, std::optional<std::string> header) {
  const std::scoped_lock lock(commit_mutex_, keys_mutex_);
  if (keys != root_keys_) replaced_keys_ = keys != nullptr ? root_keys_ : nullptr;
  root_keys_ = std::move(keys);
  if (!header) return;
  stored_header_.Follows(*header);
  header_ = *std::move(header);
}

bool Records::IsCurrentHeader(std::string_view header) const {
  const std::lock_guard lock(keys_mutex_);
  return header == header_;
}

// The header may be this daemon's own, which it notes just after the commit: so pause briefly.
void Records::AwaitHeader() {
  freshness_.CatchUp();
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

absl::Status Records::HeaderMovedOn() {
  return Error(reason::kReplicaStale,
               "another replica has just changed the protectors or the root key: try again");
}

absl::StatusOr<Records::Reader> Records::Read() {
  for (int attempt = 0; attempt < kHeaderAttempts; ++attempt) {
    if (attempt > 0) AwaitHeader();
    absl::StatusOr<std::unique_ptr<RawSnapshot>> snapshot = storage_->Read();
    if (!snapshot.ok()) {
      ++read_failures_;
      return snapshot.status();
    }
    // Take the keys after the snapshot, so that no record in it is under a newer root key.
    std::unique_lock lock(keys_mutex_);
    std::shared_ptr<const RootKeys> keys = root_keys_;
    if (keys == nullptr) return SealedError();
    if (sharing() != nullptr && (*snapshot)->Header().value_or("") != header_) continue;
    lock.unlock();
    Reader reader(*this, *std::move(snapshot), std::move(keys));
    RETURN_IF_ERROR(Follow(reader));
    return reader;
  }
  return HeaderMovedOn();
}

absl::StatusOr<StoredKey> Records::ReadKey(std::string_view name) {
  ASSIGN_OR_RETURN(Reader reader, Read());
  return reader.Key(name);
}

absl::StatusOr<StoredKey> Records::ReadKeyEvenIfDeleted(std::string_view name) {
  ASSIGN_OR_RETURN(Reader reader, Read());
  return reader.KeyEvenIfDeleted(name);
}

absl::StatusOr<StoredVersion> Records::ReadVersion(const StoredKey& key, std::uint32_t version) {
  ASSIGN_OR_RETURN(Reader reader, Read());
  return reader.Version(key, version);
}

KeyRow Records::Seal(const StoredKey& key) const {
  return {key.name, SealRecord(key, kKeyRecord, JoinRecord(key.record)), key.GetSchedule(),
          key.LookupId()};
}

PartRow Records::Seal(const StoredKey& key, const StoredVersion& version) const {
  return SealPart(key, VersionRecord(version.record.info().version()),
                  JoinRecord(version.record, version.material));
}

PartRow Records::SealPart(const StoredKey& key, std::string_view name,
                          core::ByteView plaintext) const {
  return {key.name, std::string(name), SealRecord(key, name, plaintext)};
}

// Empty if the store is sealed, and then Commit refuses it.
std::string Records::SealRecord(const StoredKey& key, std::string_view name,
                                core::ByteView plaintext) const {
  const RecordPlace place{key.uid, key.name, name};
  if (key.in_memory) return memory_.sealer()->Seal(place, plaintext);
  const std::shared_ptr<const RootKeys> keys = root_keys();
  return keys != nullptr ? keys->current.Seal(place, plaintext) : std::string();
}

void Records::AddStats(Stats& stats) const {
  stats.store_id = ToHex(store_id_);
  const std::int64_t listed_keys = listed_keys_;
  stats.keys = listed_keys >= 0 ? listed_keys : storage_->key_count();
  stats.format = format_;
  memory_.AddStats(stats);
  stats.writable = storage_->writable();
  stats.shared = sharing() != nullptr;
  stats.stale = !freshness_.Holds();
  stats.writes_total = writes_;
  stats.write_failures_total = write_failures_;
  stats.read_failures_total = read_failures_;
  const std::lock_guard lock(damage_mutex_);
  stats.damaged_keys = damaged_records_.size();
  stats.rolled_back_keys = rolled_back_keys_.size();
  stats.replaced = replaced_;
  stats.writable &= !stats.replaced;
}

absl::Status Records::Damaged(std::string_view key_name, std::string_view record_name,
                              std::string_view problem) {
  absl::Status status =
      Error(reason::kDamagedRecord, "key ", Quote(key_name), " is damaged: its record \"",
            record_name, "\" ", problem, ". Restore the store from a backup, or delete the key");
  std::unique_lock lock(damage_mutex_);
  // Bounded, because with a damaged index every name that a caller invents may seem damaged.
  if (damaged_records_.size() >= kMaxDamagedKeys) return status;
  const bool is_news = damaged_records_[std::string(key_name)].emplace(record_name).second;
  if (problem == kRolledBackRecord) rolled_back_keys_.emplace(key_name);
  lock.unlock();
  if (is_news) {
    log_(LogLevel::kError, Concat(status.message()));
    storage_->NoteDamage();
  }
  return status;
}

void Records::Intact(std::string_view key_name, std::string_view record_name) {
  const std::lock_guard lock(damage_mutex_);
  const auto key = damaged_records_.find(key_name);
  if (key == damaged_records_.end()) return;
  key->second.erase(std::string(record_name));
  if (!key->second.empty()) return;
  rolled_back_keys_.erase(key->first);
  damaged_records_.erase(key);
}

}  // namespace mortise::keystore
