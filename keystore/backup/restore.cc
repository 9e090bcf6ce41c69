#include "keystore/backup/restore.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "core/encoding/hex.h"
#include "keystore/backup/entry.h"
#include "keystore/backup/file.h"
#include "keystore/backup/recipients.h"
#include "keystore/checks.h"
#include "keystore/limits.h"
#include "keystore/sealing/identity.h"
#include "keystore/sealing/key_file.h"
#include "keystore/sealing/new_store.h"
#include "keystore/sealing/passphrase.h"
#include "keystore/sealing/reasons.h"

namespace mortise::keystore {
namespace {

// Only a claim until the signature at the file's end is checked; but a wrong one fails at once.
absl::Status CheckBackupFingerprint(const BackupSource& source,
                                    const stored::BackupHeader& header) {
  if (source.fingerprint.empty()) {
    if (header.has_passphrase()) return absl::OkStatus();
    return Error(reason::kWrongFingerprint,
                 "anyone can make a backup to a public key, so give --fingerprint: the one that "
                 "`mortise status` showed on the box that made it");
  }
  const std::string expected =
      absl::AsciiStrToLower(absl::StrReplaceAll(source.fingerprint, {{":", ""}, {" ", ""}}));
  const std::string found = FingerprintOf(header.identity());
  if (absl::StripAsciiWhitespace(expected) == found) return absl::OkStatus();
  return Error(reason::kWrongFingerprint, "the backup names the fingerprint ", found, ", not ",
               Quote(source.fingerprint), ": it is another store's, or a forgery");
}

absl::StatusOr<SecretBytes> FindFileKey(const BackupSource& source,
                                        const stored::BackupHeader& header) {
  if (!source.file_key.empty()) {
    ASSIGN_OR_RETURN(const KeyFile file, KeyFile::Parse(core::AsBytes(source.file_key)));
    return file.secret();
  }
  if (header.has_passphrase()) {
    if (!source.passphrase.empty())
      return Passphrase(source.passphrase).Stretch(header.passphrase());
    return Error(reason::kWrongSecret, "this backup is under a passphrase: give --passphrase-file");
  }
  if (!source.private_key.empty()) return FileKeyFor(source.private_key, header);
  return Error(reason::kWrongSecret,
               "this backup is to a public key: give --private-key-file or --backup-key-file");
}

// Reads a backup, and seals its records for a new store if there is one.
class BackupImport {
 public:
  absl::Status Open(const BackupSource& source) {
    ASSIGN_OR_RETURN(reader_, BackupReader::Open(source.file));
    RETURN_IF_ERROR(CheckBackupFingerprint(source, reader_->header()));
    ASSIGN_OR_RETURN(file_key_, FindFileKey(source, reader_->header()));
    reader_->SetFileKey(file_key_);
    return absl::OkStatus();
  }

  absl::Status ReadAll(Records* records) {
    constexpr std::size_t kTransactionBytes = 256 << 10;
    Change change;
    for (std::size_t bytes = 0;;) {
      ASSIGN_OR_RETURN(const std::optional<SecretBytes> chunk, reader_->Read());
      if (records != nullptr && bytes != 0 && (!chunk || bytes >= kTransactionBytes)) {
        RETURN_IF_ERROR(records->Commit(std::exchange(change, {})));
        bytes = 0;
      }
      if (!chunk) return absl::OkStatus();
      bytes += chunk->size();
      for (core::ByteView rest = *chunk; !rest.empty();) {
        const std::optional<BackupEntry> entry = BackupEntry::TakeFrom(rest);
        if (!entry || !Accept(*entry)) return reader_->Damaged("holds a malformed record");
        if (records != nullptr) AddRow(*entry, *records, change);
      }
    }
  }

  const SecretBytes& file_key() const { return file_key_; }

  BackupSummary Summary() const {
    const stored::BackupHeader& header = reader_->header();
    Uid id{};
    core::Copy(core::AsBytes(header.store_id()), id);
    return {ToHex(id), FingerprintOf(header.identity()),
            absl::FromUnixSeconds(header.create_time()), keys_};
  }

 private:
  // The signature comes last, so until then these may be a forger's.
  bool Accept(const BackupEntry& entry) {
    if (entry.kind == BackupEntry::Kind::kPart || entry.kind == BackupEntry::Kind::kDamaged) {
      return keys_ > 0 && !entry.name.empty() && entry.name != kKeyRecord;
    }
    if (entry.kind != BackupEntry::Kind::kKey || !IsKeyName(entry.name) ||
        entry.name <= key_.name || entry.content.size() < sizeof(Uid)) {
      return false;
    }
    ++keys_;
    key_.name = entry.name;
    core::Copy(entry.content.first(sizeof(Uid)), key_.uid);
    const core::ByteView message = entry.content.subspan(sizeof(Uid));
    if (!key_.record.ParseFromArray(message.data(), static_cast<int>(message.size()))) return false;
    const std::int64_t period = key_.record.policy().rotation_period().seconds();
    const std::int64_t since = key_.record.primary_since();
    return key_.Recent(key_.record.primary_version()) != nullptr &&
           key_.record.latest_version() <= kMaxVersions && period >= 0 &&
           period <= kMaxPeriodSeconds && since >= 0 && since < std::int64_t{1} << 62;
  }

  void AddRow(const BackupEntry& entry, Records& records, Change& change) const {
    if (entry.kind == BackupEntry::Kind::kKey) return change.keys.push_back(records.Seal(key_));
    // Sealed for no key, a damaged part stays one that does not open.
    const StoredKey nobody{key_.name, Uid{}, {}};
    const bool intact = entry.kind == BackupEntry::Kind::kPart;
    change.parts.push_back(records.SealPart(intact ? key_ : nobody, entry.name, entry.content));
  }

  std::unique_ptr<BackupReader> reader_;
  SecretBytes file_key_;
  StoredKey key_;
  std::uint64_t keys_ = 0;
};

}  // namespace

absl::StatusOr<Restored> Restore(const BackupSource& source, const InitOptions& target) {
  BackupImport backup;
  RETURN_IF_ERROR(backup.Open(source));
  ASSIGN_OR_RETURN(const Uid id,
                   MakeStore(target, [&](Records& records) { return backup.ReadAll(&records); }));
  return Restored{backup.Summary(), ToHex(id)};
}

absl::StatusOr<ExtractedFileKey> ExtractFileKey(const BackupSource& source) {
  BackupImport backup;
  RETURN_IF_ERROR(backup.Open(source));
  RETURN_IF_ERROR(backup.ReadAll(nullptr));
  SecretBytes hex(2 * backup.file_key().size());
  core::EncodeHex(backup.file_key(), hex);
  return ExtractedFileKey{backup.Summary(), std::move(hex)};
}

}  // namespace mortise::keystore
