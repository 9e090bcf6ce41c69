#include "keystore/services/mpin/ledger.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "absl/strings/escaping.h"
#include "keystore/keyring/keyring.h"

namespace mortise::keystore {
namespace {

constexpr std::string_view kIdentityParts = "mpin/identity/";
constexpr std::string_view kTotalsPart = "mpin/totals";
constexpr std::size_t kIdentitiesPerRead = 256;  // Other readers wait meanwhile.

// One realm's parts within one transaction. It reads its own writes.
class RealmParts {
 public:
  using Record = Ledger::Record;

  static absl::StatusOr<RealmParts> Open(Records::Reader& reader, const RealmRef& realm) {
    ASSIGN_OR_RETURN(StoredKey key, reader.Key(realm.name));
    RETURN_IF_ERROR(CheckSameKey(key.name, key.uid, realm.uid));
    return RealmParts(reader, std::move(key));
  }

  const Uid& uid() const { return key_.uid; }

  absl::StatusOr<std::optional<Record>> Find(const std::string& filed) {
    if (const auto found = changed_.find(filed); found != changed_.end()) return found->second;
    return Load<Record>(Concat(kIdentityParts, filed));
  }

  // An empty `record` deletes.
  absl::Status Put(const std::string& filed, bool was_stranger, std::optional<Record> record,
                   std::size_t max_strangers) {
    const bool is_stranger = record && !record->known();
    if (is_stranger != was_stranger) {
      ASSIGN_OR_RETURN(const std::uint32_t strangers, Strangers());
      if (is_stranger && strangers >= max_strangers) {
        return Error(reason::kTooManyStrangers, "realm ", Quote(key_.name), " is full, with ",
                     strangers, " identities that have never logged in: admit this one with ",
                     "`mortise mpin unlock`, or drop those with `mortise mpin forget-strangers`");
      }
      strangers_ = is_stranger ? strangers + 1 : std::max(strangers, 1U) - 1;
    }
    changed_[filed] = std::move(record);
    return absl::OkStatus();
  }

  // As Ledger::Scan. `visit` is also given the filing name.
  absl::StatusOr<std::string> Scan(
      std::string_view after,
      absl::FunctionRef<absl::StatusOr<bool>(const std::string&, const Record&)> visit,
      std::vector<std::string>* damaged = nullptr) {
    ASSIGN_OR_RETURN(
        const std::vector<std::string> names,
        reader_.PartNames(key_, kIdentityParts, Concat(kIdentityParts, after), kIdentitiesPerRead));
    std::string filed;
    for (const std::string& name : names) {
      filed = name.substr(kIdentityParts.size());
      const absl::StatusOr<std::optional<Record>> record = Load<Record>(name);
      if (absl::IsDataLoss(record.status())) {
        if (damaged != nullptr) damaged->push_back(filed);
        continue;
      }
      RETURN_IF_ERROR(record.status());
      ASSIGN_OR_RETURN(const bool go_on, visit(filed, record->value_or(Record())));
      if (!go_on) return filed;
    }
    return names.size() < kIdentitiesPerRead ? "" : filed;
  }

  void AddTo(Change& change, const Records& records) const {
    for (const auto& [filed, record] : changed_) {
      const std::string name = Concat(kIdentityParts, filed);
      if (record) {
        change.parts.push_back(records.SealPart(key_, name, JoinRecord(*record)));
      } else {
        change.deleted_parts.push_back({key_.name, name});
      }
    }
    if (!strangers_) return;
    stored::MPinTotals totals;
    totals.set_strangers(*strangers_);
    change.parts.push_back(records.SealPart(key_, kTotalsPart, JoinRecord(totals)));
  }

 private:
  RealmParts(Records::Reader& reader, StoredKey key) : reader_(reader), key_(std::move(key)) {}

  template <class Message>
  absl::StatusOr<std::optional<Message>> Load(std::string_view name) {
    ASSIGN_OR_RETURN(const std::optional<SecretBytes> plaintext, reader_.Part(key_, name));
    if (!plaintext) return std::optional<Message>();
    Message message;
    if (SplitRecord(plaintext, message)) return std::optional(std::move(message));
    return Error(reason::kDamagedRecord, "key ", Quote(key_.name), " has the unreadable record ",
                 Quote(name));
  }

  // A damaged total is counted again, so that it cannot stand in the way of a revocation.
  absl::StatusOr<std::uint32_t> Strangers() {
    if (strangers_) return *strangers_;
    const auto totals = Load<stored::MPinTotals>(kTotalsPart);
    if (totals.ok()) return totals->has_value() ? (*totals)->strangers() : 0;
    if (!absl::IsDataLoss(totals.status())) return totals.status();
    std::uint32_t count = 0;
    const auto add = [&](const std::string& /*filed*/, const Record& record) {
      count += record.known() ? 0 : 1;
      return true;
    };
    std::string after;
    do {
      ASSIGN_OR_RETURN(after, Scan(after, add));
    } while (!after.empty());
    return count;
  }

  Records::Reader& reader_;
  StoredKey key_;
  std::map<std::string, std::optional<Record>> changed_;
  std::optional<std::uint32_t> strangers_;  // Once it differs from the stored total.
};

Ledger::Record BlankRecord(std::string_view identity) {
  Ledger::Record record;
  record.set_identity(std::string(identity));
  return record;
}

}  // namespace

std::string FilingName(std::string_view identity) {
  return absl::BytesToHexString(DigestOf(identity));
}

struct Ledger::Waiting {
  absl::Status ApplyTo(RealmParts& parts, std::size_t max_strangers) const {
    RETURN_IF_ERROR(CheckSameKey(realm.name, parts.uid(), realm.uid));
    const std::string filed = FilingName(identity);
    absl::StatusOr<std::optional<Record>> found = parts.Find(filed);
    if (absl::IsDataLoss(found.status()) && substitute != nullptr) found = *substitute;
    RETURN_IF_ERROR(found.status());
    const bool was_stranger = found->has_value() && !(*found)->known();
    Record record = found->value_or(BlankRecord(identity));
    if (!edit(record)) return absl::OkStatus();
    return parts.Put(filed, was_stranger, std::move(record), max_strangers);
  }

  const RealmRef& realm;
  std::string_view identity;
  By by;
  Edit edit;
  const Record* substitute;
  absl::Status status = absl::OkStatus();
};

absl::StatusOr<Ledger::Record> Ledger::Read(const RealmRef& realm, std::string_view identity) {
  ASSIGN_OR_RETURN(Records::Reader reader, keyring_.records().Read());
  ASSIGN_OR_RETURN(RealmParts parts, RealmParts::Open(reader, realm));
  ASSIGN_OR_RETURN(const std::optional<Record> record, parts.Find(FilingName(identity)));
  return record.value_or(BlankRecord(identity));
}

absl::Status Ledger::Update(const RealmRef& realm, std::string_view identity, By by, Edit edit,
                            const Record* substitute) {
  Waiting own{realm, identity, by, edit, substitute};
  commits_.Join(own, [this](const std::vector<Waiting*>& group) { CommitTogether(group); });
  return own.status;
}

void Ledger::CommitTogether(const std::vector<Waiting*>& group) {
  const absl::Status committed = keyring_.EditParts([&](Records::Reader& reader, Change& change) {
    std::map<std::string_view, RealmParts> realms;
    const auto apply = [&](const Waiting& member) -> absl::Status {
      auto parts = realms.find(member.realm.name);
      if (parts == realms.end()) {
        ASSIGN_OR_RETURN(RealmParts opened, RealmParts::Open(reader, member.realm));
        parts = realms.emplace(member.realm.name, std::move(opened)).first;
      }
      return member.ApplyTo(parts->second, keyring_.options().mpin.max_strangers);
    };
    for (Waiting* member : group) member->status = apply(*member);
    for (const auto& [name, parts] : realms) parts.AddTo(change, keyring_.records());
    // Whoever comes to clear a full disk must be able to log in.
    change.may_use_reserve = true;
    change.moves_counter = std::any_of(group.begin(), group.end(), [](const Waiting* member) {
      return member->by == By::kOperator;
    });
    return absl::OkStatus();
  });
  // A failure also fails an edit that changed nothing: it may have read a change that is now lost.
  for (Waiting* member : group) member->status.Update(committed);
}

absl::StatusOr<std::string> Ledger::Scan(const RealmRef& realm, std::string_view after,
                                         absl::FunctionRef<bool(const Record&)> visit,
                                         std::vector<std::string>& damaged) {
  ASSIGN_OR_RETURN(Records::Reader reader, keyring_.records().Read());
  ASSIGN_OR_RETURN(RealmParts parts, RealmParts::Open(reader, realm));
  return parts.Scan(
      after, [&](const std::string& /*filed*/, const Record& record) { return visit(record); },
      &damaged);
}

absl::StatusOr<std::string> Ledger::ForgetStrangers(const RealmRef& realm, std::string_view after,
                                                    std::uint32_t& forgotten) {
  std::string last;
  std::uint32_t found = 0;
  const auto edit = [&](Records::Reader& reader, Change& change) -> absl::Status {
    found = 0;
    ASSIGN_OR_RETURN(RealmParts parts, RealmParts::Open(reader, realm));
    const auto forget = [&](const std::string& filed,
                            const Record& record) -> absl::StatusOr<bool> {
      if (record.known()) return true;
      ++found;
      RETURN_IF_ERROR(parts.Put(filed, /*was_stranger=*/true, std::nullopt, /*max_strangers=*/0));
      return true;
    };
    ASSIGN_OR_RETURN(last, parts.Scan(after, forget));
    change.moves_counter = false;
    parts.AddTo(change, keyring_.records());
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(keyring_.EditParts(edit));
  forgotten += found;
  return last;
}

}  // namespace mortise::keystore
