// One backup in the making: the store's records, turned into a file's pieces.
#pragma once

#include <map>
#include <memory>
#include <utility>

#include "keystore/keyring/keyring.h"
#include "keystore/records/walk.h"
#include "keystore/services/backup/entry.h"
#include "keystore/services/backup/file.h"
#include "mortise/v1/backup.pb.h"

namespace mortise::keystore {

// For one thread at a time, while the store is unsealed.
class BackupExport final : private RecordVisitor {
 public:
  // The backup is of the store as it is now.
  BackupExport(Keyring& keyring, const stored::BackupHeader& header, core::ByteView file_key);

  // Call it until it gives the last piece, or fails.
  absl::StatusOr<v1::ReadBackupResponse> NextPiece();

 private:
  void Append(const BackupEntry& entry);
  void OnKey(const StoredKey& key) override;
  void OnPart(const StoredKey& key, std::string_view name, SecretBytes plaintext) override;
  void OnDamage(std::string_view key_name, std::string_view record,
                const absl::Status& error) override;

  Keyring& keyring_;
  // Taken before the walk begins, or a count that is saved in between would be missed by both.
  const std::map<std::pair<Uid, std::uint32_t>, std::shared_ptr<UseCount>> unsaved_uses_;
  StoreWalk walk_;
  v1::ReadBackupResponse piece_;
  const std::unique_ptr<BackupWriter> writer_;
  SecretBytes chunk_;
  std::uint64_t keys_saved_ = 0;
  bool key_stays_here_ = false;
};

}  // namespace mortise::keystore
