#include "keystore/services/backup/export.h"

#include <algorithm>

#include "absl/strings/escaping.h"

namespace mortise::keystore {
namespace {

// A chunk is in locked memory until it is encrypted, and again in a restore, so it is small.
constexpr std::size_t kBackupChunkBytes = 4 << 10;
// A piece ends at either bound. Even one step of the walk beyond them still fits in a reply.
constexpr std::size_t kBackupPieceBytes = 256 << 10;
constexpr int kBackupPieceSteps = 32;
// More than the rows in a piece, so only a long run of missing versions is ever cut short.
constexpr int kMaxDamagedInPiece = 4096;

auto UnsavedUsesByVersion(UseCounts& counts) {
  std::map<std::pair<Uid, std::uint32_t>, std::shared_ptr<UseCount>> by_version;
  for (const auto& count : counts.Unsaved()) by_version[{count->uid, count->version}] = count;
  return by_version;
}

}  // namespace

BackupExport::BackupExport(Keyring& keyring, const stored::BackupHeader& header,
                           core::ByteView file_key)
    : keyring_(keyring),
      unsaved_uses_(UnsavedUsesByVersion(keyring.use_counts())),
      walk_(keyring.records()),
      writer_(new BackupWriter(header, file_key, *piece_.mutable_data())) {}

absl::StatusOr<v1::ReadBackupResponse> BackupExport::NextPiece() {
  for (int steps = 0; !walk_.done() && steps < kBackupPieceSteps; ++steps) {
    RETURN_IF_ERROR(walk_.Step(*this));
    if (piece_.data().size() >= kBackupPieceBytes) break;
  }
  writer_->Write(std::exchange(chunk_, {}), *piece_.mutable_data());
  if (walk_.done()) writer_->Finish(*keyring_.records().root_keys(), *piece_.mutable_data());
  piece_.set_last(walk_.done());
  piece_.set_keys_saved(keys_saved_);
  return std::exchange(piece_, {});
}

void BackupExport::Append(const BackupEntry& entry) {
  if (!chunk_.empty() && chunk_.size() + entry.content.size() > kBackupChunkBytes) {
    writer_->Write(chunk_, *piece_.mutable_data());
    chunk_.clear();
  }
  entry.AppendTo(chunk_);
}

void BackupExport::OnKey(const StoredKey& key) {
  key_stays_here_ = key.record.policy().device_bound();
  if (key_stays_here_) {
    piece_.add_device_bound_keys(key.name);
    return Append({BackupEntry::Kind::kDeviceBoundKey, key.name, {}});
  }
  const std::string content = Concat(core::AsText(key.uid), key.record.SerializeAsString());
  Append({BackupEntry::Kind::kKey, key.name, core::AsBytes(content)});
  ++keys_saved_;
}

void BackupExport::OnPart(const StoredKey& key, std::string_view name, SecretBytes plaintext) {
  if (key_stays_here_) return;
  const auto count = unsaved_uses_.find({key.uid, VersionOfRecord(name)});
  if (count != unsaved_uses_.end()) {
    stored::Version version;
    if (const std::optional<SecretBytes> material = SplitRecord(plaintext, version)) {
      version.set_uses(std::max<std::uint64_t>(version.uses(), count->second->used));
      plaintext = JoinRecord(version, *material);
    }
  }
  Append({BackupEntry::Kind::kPart, name, plaintext});
}

void BackupExport::OnDamage(std::string_view key_name, std::string_view record,
                            const absl::Status& /*error*/) {
  if (piece_.damaged_records_size() < kMaxDamagedInPiece) {
    v1::ReadBackupResponse::DamagedRecord& damaged = *piece_.add_damaged_records();
    // A damaged name need not be UTF-8, which protobuf's strings must.
    damaged.set_key(absl::CHexEscape(std::string(key_name)));
    damaged.set_record(absl::CHexEscape(std::string(record)));
  }
  if (key_name.empty() && record == kRosterRecord) {
    return Append({BackupEntry::Kind::kRosterLost, "", {}});
  }
  if (record == kKeyRecord) {
    return Append({BackupEntry::Kind::kDamagedKey, key_name, {}});
  }
  // A restore notices a missing version unaided. Any other part must stay damaged in the restored
  // store: if it were simply absent, a revocation or lock-out that it held would be lifted.
  if (key_stays_here_ || VersionOfRecord(record) != 0) return;
  Append({BackupEntry::Kind::kDamaged, record, {}});
}

}  // namespace mortise::keystore
