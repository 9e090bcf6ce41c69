#include "keystore/services/certificates/authority_ledger.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/strings/escaping.h"
#include "keystore/base/bytes.h"
#include "keystore/base/reasons.h"
#include "keystore/services/certificates/signed_forms.h"

namespace mortise::keystore {
namespace {

constexpr std::int64_t kRetentionSeconds = 180 * kSecondsInDay;
// More than the edits of one transaction add, so that the records never pile up.
constexpr std::size_t kDroppedInOneChange = 32;
constexpr std::uint64_t kMaxIssuedRecords = 2'000'000;
// Their CRL fits in a reply.
constexpr std::uint64_t kMaxRevocations = 50'000;
constexpr int kMaxLineLength = 500;

// Five bytes, the first of which keeps an INTEGER positive and of full length up to the year 9999.
std::string ExpiryBytes(std::int64_t time) {
  const auto seconds = static_cast<std::uint64_t>(std::max<std::int64_t>(time, 0));
  return NumberBytes(seconds + (std::uint64_t{0x40} << 32)).substr(3);
}

// A restore from a truncated tombstone joins records of two ages, which the counts may not cover.
std::uint64_t OneFewer(std::uint64_t count) { return count > 0 ? count - 1 : 0; }

bool ExpiresBefore(const std::string& id, std::int64_t time) {
  return id < absl::BytesToHexString(ExpiryBytes(time));
}

}  // namespace

std::string NewSerial(std::int64_t not_after) {
  return ExpiryBytes(not_after) + RandomSerial().substr(5);
}

std::string CertificateId(std::string_view serial, std::int64_t not_after) {
  const std::string hex = absl::BytesToHexString(internal::Piece(serial));
  const std::string expiry = absl::BytesToHexString(ExpiryBytes(not_after));
  return hex.rfind(expiry, 0) == 0 ? hex : Concat(expiry, "-", hex);
}

std::string SerialHexOfId(const std::string& id) { return id.substr(id.find('-') + 1); }

absl::Status NotIssuedHere(std::string_view key_name, std::string_view serial_hex) {
  return Error(reason::kNotIssuedHere, "authority ", Quote(key_name), " has no record of the ",
               "certificate with serial ", Quote(serial_hex),
               ": another CA issued it, it expired long ago, or it is newer than the ",
               "backup that this store was restored from");
}

absl::StatusOr<AuthorityLedger> AuthorityLedger::Open(Records::Reader& reader,
                                                      std::string_view key_name) {
  ASSIGN_OR_RETURN(StoredKey key, reader.Key(key_name));
  if (!key.record.authority()) {
    return Error(reason::kNotAnAuthority, "key ", Quote(key_name),
                 " is not a certificate authority: `mortise ca create` makes it one");
  }
  AuthorityLedger ledger(reader, std::move(key));
  RETURN_IF_ERROR(ledger.ReadNeeded(kAuthorityRecord, "", ledger.state_));
  return ledger;
}

absl::Status AuthorityLedger::View(Records& records, std::string_view key_name, Work work) {
  ASSIGN_OR_RETURN(Records::Reader reader, records.Read());
  ASSIGN_OR_RETURN(AuthorityLedger ledger, Open(reader, key_name));
  return work(ledger);
}

struct LedgerEdit {
  const Caller& caller;
  std::string_view key_name;
  AuthorityLedger::Work work;
  absl::Status status = absl::OkStatus();
};

absl::Status AuthorityLedger::Edit(Keyring& keyring, const Caller& caller,
                                   std::string_view key_name, Work work) {
  LedgerEdit own{caller, key_name, work};
  Commit(keyring, {&own});
  return own.status;
}

absl::Status AuthorityLedger::EditTogether(Keyring& keyring, GroupCommit<LedgerEdit>& commits,
                                           const Caller& caller, std::string_view key_name,
                                           Work work) {
  LedgerEdit own{caller, key_name, work};
  commits.Join(own, [&](const std::vector<LedgerEdit*>& edits) { Commit(keyring, edits); });
  return own.status;
}

void AuthorityLedger::Commit(Keyring& keyring, const std::vector<LedgerEdit*>& edits) {
  const absl::Status committed = keyring.EditParts([&](Records::Reader& reader, Change& change) {
    std::map<std::string_view, AuthorityLedger> ledgers;
    change.moves_counter = false;
    const auto apply = [&](const LedgerEdit& edit) -> absl::Status {
      if (ledgers.count(edit.key_name) == 0) {
        ASSIGN_OR_RETURN(AuthorityLedger opened, Open(reader, edit.key_name));
        ledgers.emplace(edit.key_name, std::move(opened));
      }
      AuthorityLedger& ledger = ledgers.at(edit.key_name);
      RETURN_IF_ERROR(ledger.Apply(edit));
      change.moves_counter |= ledger.moves_counter_;
      return absl::OkStatus();
    };
    for (LedgerEdit* edit : edits) edit->status = apply(*edit);
    for (auto& [name, ledger] : ledgers) ledger.AddTo(change, keyring.records());
    return absl::OkStatus();
  });
  for (LedgerEdit* edit : edits) edit->status.Update(committed);
}

absl::Status AuthorityLedger::Apply(const LedgerEdit& edit) {
  std::pair before(state_, pending_);
  moves_counter_ = true;
  absl::Status status = edit.work(*this);
  if (status.ok()) status = edit.caller.CheckWaiting();
  if (status.ok()) {
    Write(kAuthorityRecord, "", state_);
  } else {
    std::tie(state_, pending_) = std::move(before);
  }
  return status;
}

void AuthorityLedger::AddTo(Change& change, const Records& records) const {
  for (const auto& [name, plaintext] : pending_) {
    if (plaintext) {
      change.parts.push_back(records.SealPart(key_, name, *plaintext));
    } else {
      change.deleted_parts.push_back({key_.name, name});
    }
  }
}

absl::StatusOr<bool> AuthorityLedger::Read(std::string_view kind, std::string_view id,
                                           google::protobuf::MessageLite& message) {
  const std::string name = Concat(kind, id);
  std::optional<SecretBytes> plaintext;
  if (const auto written = pending_.find(name); written != pending_.end()) {
    plaintext = written->second;
  } else {
    ASSIGN_OR_RETURN(plaintext, reader_.Part(key_, name));
  }
  if (!plaintext || SplitRecord(plaintext, message)) return plaintext.has_value();
  return Error(reason::kDamagedRecord, "key ", Quote(key_.name), " is damaged: its record ",
               Quote(name), " cannot be read");
}

absl::Status AuthorityLedger::ReadNeeded(std::string_view kind, std::string_view id,
                                         google::protobuf::MessageLite& message) {
  ASSIGN_OR_RETURN(const bool found, Read(kind, id, message));
  if (found) return absl::OkStatus();
  return Error(reason::kDamagedRecord, "key ", Quote(key_.name), " is damaged: its record ",
               Quote(Concat(kind, id)), " is missing. Restore the store from a backup");
}

absl::StatusOr<bool> AuthorityLedger::Has(std::string_view kind, std::string_view id) {
  const std::string name = Concat(kind, id);
  if (const auto written = pending_.find(name); written != pending_.end()) {
    return written->second.has_value();
  }
  ASSIGN_OR_RETURN(const auto names, reader_.PartNames(key_, name, "", 1));
  return !names.empty() && names[0] == name;
}

Snapshot::Names AuthorityLedger::Ids(std::string_view kind, std::string_view after,
                                     std::size_t limit) {
  ASSIGN_OR_RETURN(std::vector<std::string> names,
                   reader_.PartNames(key_, kind, Concat(kind, after), limit));
  for (std::string& name : names) name.erase(0, kind.size());
  return names;
}

void AuthorityLedger::Write(std::string_view kind, std::string_view id,
                            const google::protobuf::MessageLite& message) {
  pending_[Concat(kind, id)] = JoinRecord(message);
}

void AuthorityLedger::Erase(std::string_view kind, std::string_view id) {
  pending_[Concat(kind, id)] = std::nullopt;
}

absl::Status AuthorityLedger::Advance(std::int64_t now) {
  RETURN_IF_ERROR(CheckClock(state_.clock(), now));
  NoteTime(*state_.mutable_clock(), now);
  const std::int64_t long_ago = state_.clock().horizon() - kRetentionSeconds;
  auto& versions = *state_.mutable_relied_on_until();
  for (auto each = versions.begin(); each != versions.end();) {
    each = each->second < long_ago ? versions.erase(each) : std::next(each);
  }
  const auto oldest = Ids(kIssuedRecords, "", kDroppedInOneChange);
  if (absl::IsDataLoss(oldest.status())) return absl::OkStatus();  // They can wait.
  RETURN_IF_ERROR(oldest.status());
  for (const std::string& id : *oldest) {
    if (!ExpiresBefore(id, long_ago)) break;
    // An earlier edit of the same transaction may have dropped it.
    ASSIGN_OR_RETURN(const bool kept, Has(kIssuedRecords, id));
    if (kept) RETURN_IF_ERROR(Drop(id));
  }
  return absl::OkStatus();
}

absl::Status AuthorityLedger::Drop(const std::string& id) {
  stored::IssuedRecord record;
  const absl::Status read = Read(kIssuedRecords, id, record).status();
  if (!absl::IsDataLoss(read)) RETURN_IF_ERROR(read);
  stored::RenewalLine line;
  if (!record.line().empty() && Read(kLineRecords, record.line(), line).value_or(false) &&
      *line.ids().rbegin() == id) {
    Erase(kLineRecords, record.line());
  }
  ASSIGN_OR_RETURN(const bool listed, Has(kRevokedRecords, id));
  if (listed || record.certificate().has_revoke_time()) {
    Erase(kRevokedRecords, id);
    state_.set_revoked_count(OneFewer(state_.revoked_count()));
    state_.set_revision(state_.revision() + 1);
  }
  Erase(kIssuedRecords, id);
  state_.set_issued_count(OneFewer(state_.issued_count()));
  return absl::OkStatus();
}

absl::StatusOr<std::optional<stored::IssuedRecord>> AuthorityLedger::Issued(const std::string& id) {
  stored::IssuedRecord record;
  ASSIGN_OR_RETURN(const bool found, Read(kIssuedRecords, id, record));
  return found ? std::optional(std::move(record)) : std::nullopt;
}

absl::StatusOr<stored::IssuedRecord> AuthorityLedger::Renewable(const std::string& id,
                                                                std::string_view fingerprint) {
  ASSIGN_OR_RETURN(std::optional<stored::IssuedRecord> record, Issued(id));
  ASSIGN_OR_RETURN(const bool listed, Has(kRevokedRecords, id));
  stored::RenewalLine line;
  if (record && !record->line().empty()) {
    RETURN_IF_ERROR(ReadNeeded(kLineRecords, record->line(), line));
  }
  if (listed || line.revoked() || (record && record->certificate().has_revoke_time())) {
    return Error(reason::kCertificateRevoked, "the certificate with serial ", SerialHexOfId(id),
                 " is revoked, and cannot be renewed");
  }
  if (record && record->certificate().fingerprint() == fingerprint) return *std::move(record);
  return NotIssuedHere(key_.name, SerialHexOfId(id));
}

// Gives the line's id, which is that of its first certificate.
absl::StatusOr<std::string> AuthorityLedger::JoinLine(const std::string& renewed,
                                                      const std::string& id, std::int64_t now) {
  stored::IssuedRecord earlier;
  RETURN_IF_ERROR(ReadNeeded(kIssuedRecords, renewed, earlier));
  stored::RenewalLine line;
  if (earlier.line().empty()) {
    earlier.set_line(renewed);
    Write(kIssuedRecords, renewed, earlier);
    line.add_ids(renewed);
  } else {
    RETURN_IF_ERROR(ReadNeeded(kLineRecords, earlier.line(), line));
  }
  auto& ids = *line.mutable_ids();
  const std::int64_t cutoff = ids.size() < kMaxLineLength ? state_.clock().horizon() : now;
  const auto expired = [&](const std::string& each) { return ExpiresBefore(each, cutoff); };
  ids.erase(std::remove_if(ids.begin(), ids.end(), expired), ids.end());
  if (ids.size() >= kMaxLineLength) {
    return Error(reason::kLimitExceeded, "this certificate has ", kMaxLineLength,
                 " renewals that have not expired: renew it less often");
  }
  line.add_ids(id);
  std::sort(ids.begin(), ids.end());
  Write(kLineRecords, earlier.line(), line);
  return earlier.line();
}

absl::Status AuthorityLedger::AddIssued(const v1::IssuedCertificate& certificate,
                                        const std::string& renewed, std::int64_t now) {
  if (state_.issued_count() >= kMaxIssuedRecords) {
    return Error(reason::kLimitExceeded, "authority ", Quote(key_.name), " has records of ",
                 kMaxIssuedRecords, " certificates, which is the limit: use another authority");
  }
  stored::IssuedRecord record;
  *record.mutable_certificate() = certificate;
  if (!renewed.empty()) {
    ASSIGN_OR_RETURN(*record.mutable_line(), JoinLine(renewed, certificate.serial(), now));
  }
  Write(kIssuedRecords, certificate.serial(), record);
  state_.set_issued_count(state_.issued_count() + 1);
  std::int64_t& until = (*state_.mutable_relied_on_until())[certificate.version()];
  until = std::max(until, certificate.not_after().seconds());
  return absl::OkStatus();
}

// Both records are always written, so revoking again mends either.
absl::Status AuthorityLedger::Revoke(const std::string& id, const stored::Revocation& revocation,
                                     stored::IssuedRecord& known) {
  const auto record = Issued(id);
  if (!absl::IsDataLoss(record.status())) RETURN_IF_ERROR(record.status());
  if (record.ok() && *record) known = **record;
  if (record.ok() && !*record) state_.set_issued_count(state_.issued_count() + 1);
  v1::IssuedCertificate& certificate = *known.mutable_certificate();
  ASSIGN_OR_RETURN(const bool listed, Has(kRevokedRecords, id));
  if (!listed && !certificate.has_revoke_time()) {
    if (state_.revoked_count() >= kMaxRevocations) {
      return Error(reason::kLimitExceeded, "authority ", Quote(key_.name), " has ", kMaxRevocations,
                   " revocations, which is all that a CRL holds: replace the authority");
    }
    state_.set_revoked_count(state_.revoked_count() + 1);
  }
  stored::Revocation first = revocation;
  if (certificate.has_revoke_time()) {
    first.set_time(certificate.revoke_time().seconds());
    first.set_reason(certificate.revocation_reason());
  }
  certificate.mutable_revoke_time()->set_seconds(first.time());
  certificate.set_revocation_reason(first.reason());
  Write(kIssuedRecords, id, known);
  Write(kRevokedRecords, id, first);
  state_.set_revision(state_.revision() + 1);
  return absl::OkStatus();
}

Snapshot::Names AuthorityLedger::RevokeLine(const std::string& line_id,
                                            const stored::Revocation& revocation) {
  stored::RenewalLine line;
  RETURN_IF_ERROR(ReadNeeded(kLineRecords, line_id, line));
  line.set_revoked(true);
  Write(kLineRecords, line_id, line);
  std::vector<std::string> revoked;
  for (const std::string& id : line.ids()) {
    ASSIGN_OR_RETURN(const bool listed, Has(kRevokedRecords, id));
    if (listed || ExpiresBefore(id, state_.clock().horizon())) continue;
    stored::IssuedRecord known;
    known.mutable_certificate()->set_serial(id);
    RETURN_IF_ERROR(Revoke(id, revocation, known));
    revoked.push_back(id);
  }
  return revoked;
}

}  // namespace mortise::keystore
