// A TPM may lose an index whose write a power cut interrupts (TPM 2.0, part 1, on NV
// considerations). So the value is kept in two, which are written in turn. Where they differ, the
// one with the lower count has the value, and is written last. A move is then over only when both
// hold its value, and removing either brings back no earlier one.
//
// Each index is an ordinary one, not a TPM_NT_COUNTER: a bare count could not tell two states apart
// that were each given the same next number, and a TPM has room for only a few of those.
//
// Its password is derived from the store's secret, and keys the HMAC of each command and response.
// So no other user of the TPM can move it, and one who defines it anew cannot answer for it.
#include "keystore/custody/tpm_counter.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "common/text.h"
#include "keystore/base/bytes.h"
#include "keystore/base/reasons.h"
#include "keystore/custody/tpm_link.h"
#include "keystore/storage/files.h"

namespace mortise::keystore {
namespace {

constexpr std::uint16_t kCounterValueBytes = 24;
// The TCG's registry leaves the 2^22 indexes from here on to the TPM's owner.
constexpr TPM2_HANDLE kFirstOwnerIndex = 0x01800000;
constexpr std::uint32_t kOwnerIndexMask = 0x3fffff;
// Others may have taken the first choices.
constexpr std::size_t kCounterPlaces = 4;
// Without NO_DA, power cuts and other users' mistakes would lock the index.
constexpr TPMA_NV kCounterAttributes = TPMA_NV_AUTHREAD | TPMA_NV_AUTHWRITE | TPMA_NV_NO_DA;

struct CounterIndex {
  TPM2_HANDLE number;
  ESYS_TR handle;
  bool written;
};

struct CounterPlaces {
  std::vector<CounterIndex> labelled;
  std::vector<TPM2_HANDLE> usable;  // Those that no other user has.
};

// The label stands where an index has its policy. No attribute lets a policy do anything.
absl::StatusOr<CounterPlaces> FindCounter(TpmLink& link, std::string_view label) {
  CounterPlaces places;
  for (std::size_t i = 0; i < kCounterPlaces; ++i) {
    const auto choice = core::LoadBigEndian<std::uint32_t>(core::AsBytes(label).data() + 4 * i);
    const TPM2_HANDLE number = kFirstOwnerIndex | (choice & kOwnerIndexMask);
    if (absl::c_linear_search(places.usable, number)) continue;
    ESYS_TR handle = ESYS_TR_NONE;
    const TSS2_RC code = Esys_TR_FromTPMPublic(link.esys(), number, ESYS_TR_NONE, ESYS_TR_NONE,
                                               ESYS_TR_NONE, &handle);
    if (CauseOfTpmError(code) != TPM2_RC_HANDLE) {
      RETURN_IF_ERROR(link.Check("look for the store's counter", code));
      EsysResult<TPM2B_NV_PUBLIC> found;
      RETURN_IF_ERROR(link.Check("look for the store's counter",
                                 Esys_NV_ReadPublic(link.esys(), handle, ESYS_TR_NONE, ESYS_TR_NONE,
                                                    ESYS_TR_NONE, &found.value, nullptr)));
      const TPMS_NV_PUBLIC& area = found.value->nvPublic;
      if (core::AsText({area.authPolicy.buffer, area.authPolicy.size}) != label ||
          (area.attributes & ~TPMA_NV_WRITTEN) != kCounterAttributes ||
          area.dataSize != kCounterValueBytes) {
        continue;
      }
      places.labelled.push_back({number, handle, (area.attributes & TPMA_NV_WRITTEN) != 0});
    }
    places.usable.push_back(number);
  }
  return places;
}

void FillTpmPassword(core::ByteView bytes, TPM2B_AUTH& password) {
  password.size = static_cast<std::uint16_t>(bytes.size());
  core::Copy(bytes, {password.buffer, bytes.size()});
}

SecretBytes CounterPassword(const RootKeys& keys) { return keys.Derive("tpm counter"); }

// Runs `command` in a session that proves the password of `entity`, and does not reveal it.
absl::StatusOr<TSS2_RC> RunWithPassword(TpmLink& link, ESYS_TR entity, core::ByteView bytes,
                                        const std::optional<StorageKey>& salt_key,
                                        TPMA_SESSION encryption,
                                        absl::FunctionRef<TSS2_RC(ESYS_TR session)> command) {
  ASSIGN_OR_RETURN(
      const ESYS_TR session,
      link.StartSession(salt_key.value_or(StorageKey{ESYS_TR_NONE, ""}), TPM2_SE_HMAC, encryption));
  core::Secret<TPM2B_AUTH> password;
  FillTpmPassword(bytes, password);
  TSS2_RC code = Esys_TR_SetAuth(link.esys(), entity, &password);
  if (code == TSS2_RC_SUCCESS) code = command(session);
  // The library would free its copy unwiped.
  const TPM2B_AUTH blank{};
  Esys_TR_SetAuth(link.esys(), entity, &blank);
  link.FlushNow(session);
  return code;
}

absl::StatusOr<SecretBytes> ReadOwnerPassword(const std::string& file) {
  if (file.empty()) return SecretBytes();
  const absl::StatusOr<SecretBytes> content = ReadWholeFile(file, 4096);
  if (!content.ok()) {
    return Error(reason::kTpmFailed, "cannot read tpm.owner_password_file ", QuotePath(file), ": ",
                 content.status().message());
  }
  std::string line = common::PassphraseInFile(std::string(core::AsText(*content)));
  SecretBytes password = ToSecretBytes(core::AsBytes(line));
  core::WipeMemory(line.data(), line.size());
  if (password.size() <= sizeof(TPMU_HA)) return password;
  return Error(reason::kTpmFailed, "the first line of tpm.owner_password_file ", QuotePath(file),
               " is longer than the ", sizeof(TPMU_HA), " bytes that a TPM takes");
}

// A wrong owner password does not count towards the lock-out.
absl::Status RunAsOwner(TpmLink& link, const std::string& password_file,
                        const std::optional<StorageKey>& salt_key, TPMA_SESSION encryption,
                        std::string_view action,
                        absl::FunctionRef<TSS2_RC(ESYS_TR session)> command) {
  ASSIGN_OR_RETURN(const SecretBytes given, ReadOwnerPassword(password_file));
  // One config may serve boxes whose password is not set yet.
  for (const core::ByteView password : {core::ByteView(given), core::ByteView()}) {
    ASSIGN_OR_RETURN(const TSS2_RC code, RunWithPassword(link, ESYS_TR_RH_OWNER, password, salt_key,
                                                         encryption, command));
    if (CauseOfTpmError(code) != TPM2_RC_BAD_AUTH) return link.Check(action, code);
    if (password.empty()) break;
  }
  return Error(reason::kTpmFailed, link.description(), " needs its owner password to ", action,
               password_file.empty() ? ": set tpm.owner_password_file"
                                     : ", and tpm.owner_password_file holds another");
}

absl::Status UndefineCounters(TpmLink& link, const std::string& password_file,
                              const std::optional<StorageKey>& salt_key,
                              const CounterPlaces& places, TPM2_HANDLE except = 0) {
  for (const CounterIndex& index : places.labelled) {
    if (index.number == except) continue;
    RETURN_IF_ERROR(RunAsOwner(
        link, password_file, salt_key, 0, "free the store's counter", [&](ESYS_TR session) {
          return Esys_NV_UndefineSpace(link.esys(), ESYS_TR_RH_OWNER, index.handle, session,
                                       ESYS_TR_NONE, ESYS_TR_NONE);
        }));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::optional<TpmCounter::Reading>> ReadIndexes(TpmLink& link,
                                                               const CounterPlaces& places,
                                                               const RootKeys& keys) {
  std::optional<TpmCounter::Reading> reading;
  for (const CounterIndex& index : places.labelled) {
    if (!index.written) continue;
    EsysResult<TPM2B_MAX_NV_BUFFER> data;
    const auto read = [&](ESYS_TR session) {
      return Esys_NV_Read(link.esys(), index.handle, index.handle, session, ESYS_TR_NONE,
                          ESYS_TR_NONE, kCounterValueBytes, 0, &data.value);
    };
    ASSIGN_OR_RETURN(const TSS2_RC code, RunWithPassword(link, index.handle, CounterPassword(keys),
                                                         std::nullopt, 0, read));
    if (CauseOfTpmError(code) == TPM2_RC_BAD_AUTH) continue;
    RETURN_IF_ERROR(link.Check("read the store's counter", code));
    const std::string value(core::AsText({data.value->buffer, kCounterValueBytes}));
    if (!reading) reading = TpmCounter::Reading{value, {}};
    reading->indexes.push_back(index.number);
    if (CountOf(value) < CountOf(reading->value)) {
      reading->value = value;
      std::swap(reading->indexes.front(), reading->indexes.back());
    }
  }
  return reading;
}

absl::Status CounterLost(const TpmLink& link) {
  return Error(reason::kTpmFailed, link.description(), " has lost the store's counter");
}

// Gives false if someone else has defined the index.
absl::StatusOr<bool> WriteIndex(TpmLink& link, ESYS_TR index, const RootKeys& keys,
                                std::string_view value) {
  core::Require(value.size() == kCounterValueBytes);
  TPM2B_MAX_NV_BUFFER data{};
  data.size = kCounterValueBytes;
  core::Copy(core::AsBytes(value), {data.buffer, data.size});
  const auto write = [&](ESYS_TR session) {
    return Esys_NV_Write(link.esys(), index, index, session, ESYS_TR_NONE, ESYS_TR_NONE, &data, 0);
  };
  ASSIGN_OR_RETURN(const TSS2_RC code,
                   RunWithPassword(link, index, CounterPassword(keys), std::nullopt, 0, write));
  if (CauseOfTpmError(code) == TPM2_RC_BAD_AUTH) return false;
  RETURN_IF_ERROR(link.Check("move the store's counter", code));
  return true;
}

// A key whose name a protector remembers, so that no device on the bus can offer its own.
absl::StatusOr<std::optional<StorageKey>> RememberedStorageKey(TpmLink& link,
                                                               const stored::Header& header) {
  const auto is_remembered = [&](const std::optional<StorageKey>& key) {
    const auto& all = header.protectors();
    return key && std::any_of(all.begin(), all.end(), [&](const stored::Protector& each) {
             return each.tpm().parent_name() == key->name ||
                    each.tpm().copy().parent_name() == key->name;
           });
  };
  if (is_remembered(link.persistent_key())) return link.persistent_key();
  ASSIGN_OR_RETURN(const std::optional<StorageKey> derived, link.DerivedKey());
  return is_remembered(derived) ? derived : std::nullopt;
}

struct CounterOwner {
  const std::string& password_file;
  const std::string& label;
  const RootKeys& keys;
  const stored::Header& header;
};

// The new index replaces all that the store has, except `kept`.
absl::Status DefineIndex(TpmLink& link, const CounterOwner& owner, const CounterPlaces& places,
                         std::string_view value, TPM2_HANDLE kept = 0) {
  ASSIGN_OR_RETURN(const std::optional<StorageKey> salt_key,
                   RememberedStorageKey(link, owner.header));
  if (!salt_key) {
    return Error(reason::kTpmFailed, link.description(),
                 " made none of the store's protectors: run `mortise protector add NAME --tpm`");
  }
  const auto place =
      absl::c_find_if(places.usable, [&](TPM2_HANDLE number) { return number != kept; });
  if (place == places.usable.end()) {
    return Error(reason::kTpmFailed, "other users of ", link.description(),
                 " have the indexes at which the store's counter could be");
  }
  RETURN_IF_ERROR(UndefineCounters(link, owner.password_file, salt_key, places, kept));

  TPM2B_NV_PUBLIC wanted{};
  wanted.nvPublic = {*place, TPM2_ALG_SHA256, kCounterAttributes, {}, kCounterValueBytes};
  FillTpmPassword(core::AsBytes(owner.label), wanted.nvPublic.authPolicy);
  core::Secret<TPM2B_AUTH> password;
  FillTpmPassword(CounterPassword(owner.keys), password);
  ESYS_TR index = ESYS_TR_NONE;
  const auto define = [&](ESYS_TR session) {
    return Esys_NV_DefineSpace(link.esys(), ESYS_TR_RH_OWNER, session, ESYS_TR_NONE, ESYS_TR_NONE,
                               &password, &wanted, &index);
  };
  RETURN_IF_ERROR(RunAsOwner(link, owner.password_file, salt_key, TPMA_SESSION_DECRYPT,
                             "make the store's counter", define));
  ASSIGN_OR_RETURN(const bool written, WriteIndex(link, index, owner.keys, value));
  return written ? absl::OkStatus() : CounterLost(link);
}

}  // namespace

std::string FirstCounterValue() {
  std::string zeros(kCounterValueBytes, '\0');
  return zeros;
}

std::uint64_t CountOf(std::string_view value) {
  core::Require(value.size() == kCounterValueBytes);
  return core::LoadBigEndian<std::uint64_t>(core::AsBytes(value).data());
}

std::string NextCounterValue(std::string_view value) {
  return Concat(NumberBytes(CountOf(value) + 1), core::AsText(NewUid()));
}

TpmCounter::TpmCounter(const std::string& tcti, std::string owner_password_file,
                       const Uid& store_id)
    : tcti_(TpmLink::FullTcti(tcti)),
      owner_password_file_(std::move(owner_password_file)),
      label_(DigestOf(Concat("mortise counter", core::AsText(store_id)))) {}

absl::StatusOr<std::optional<TpmCounter::Reading>> TpmCounter::Read(const RootKeys& keys) const {
  std::optional<Reading> reading;
  const auto visit = [&](TpmLink& link) -> absl::Status {
    ASSIGN_OR_RETURN(const CounterPlaces places, FindCounter(link, label_));
    ASSIGN_OR_RETURN(reading, ReadIndexes(link, places, keys));
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(TpmLink::Visit(tcti_, visit));
  return reading;
}

absl::Status TpmCounter::Write(const RootKeys& keys, std::string_view value,
                               std::uint32_t last) const {
  return TpmLink::Visit(tcti_, [&](TpmLink& link) -> absl::Status {
    ASSIGN_OR_RETURN(CounterPlaces places, FindCounter(link, label_));
    absl::c_stable_partition(places.labelled,
                             [&](const CounterIndex& index) { return index.number != last; });
    bool moved = false;
    for (const CounterIndex& index : places.labelled) {
      ASSIGN_OR_RETURN(const bool written, WriteIndex(link, index.handle, keys, value));
      moved = written && index.number == last;
    }
    return moved ? absl::OkStatus() : CounterLost(link);
  });
}

absl::StatusOr<bool> TpmCounter::MadeAProtectorOf(const stored::Header& header) const {
  std::optional<StorageKey> key;
  RETURN_IF_ERROR(TpmLink::Visit(tcti_, [&](TpmLink& link) -> absl::Status {
    ASSIGN_OR_RETURN(key, RememberedStorageKey(link, header));
    return absl::OkStatus();
  }));
  return key.has_value();
}

absl::Status TpmCounter::Define(const RootKeys& keys, const stored::Header& header,
                                std::string_view value) const {
  RETURN_IF_ERROR(TpmLink::Visit(tcti_, [&](TpmLink& link) -> absl::Status {
    ASSIGN_OR_RETURN(const CounterPlaces places, FindCounter(link, label_));
    return DefineIndex(link, {owner_password_file_, label_, keys, header}, places, value);
  }));
  AddTwin(keys, header).IgnoreError();  // The counter works, and each move tries again or warns.
  return absl::OkStatus();
}

// In one visit, so that no move comes between the read and the copy.
absl::Status TpmCounter::AddTwin(const RootKeys& keys, const stored::Header& header) const {
  return TpmLink::Visit(tcti_, [&](TpmLink& link) -> absl::Status {
    ASSIGN_OR_RETURN(const CounterPlaces places, FindCounter(link, label_));
    ASSIGN_OR_RETURN(const std::optional<Reading> reading, ReadIndexes(link, places, keys));
    if (!reading) return CounterLost(link);
    if (reading->indexes.size() > 1) return absl::OkStatus();
    return DefineIndex(link, {owner_password_file_, label_, keys, header}, places, reading->value,
                       reading->indexes.front());
  });
}

absl::StatusOr<bool> TpmCounter::Free() const {
  bool found = false;
  RETURN_IF_ERROR(TpmLink::Visit(tcti_, [&](TpmLink& link) -> absl::Status {
    ASSIGN_OR_RETURN(const CounterPlaces places, FindCounter(link, label_));
    found = !places.labelled.empty();
    return UndefineCounters(link, owner_password_file_, link.persistent_key(), places);
  }));
  return found;
}

}  // namespace mortise::keystore
