// Damages one byte of a small store at a time. Every answer is then the right one or DATA_LOSS.
//
// It tries a seeded sample of the bytes that are in use. With MORTISE_DAMAGE_EVERY_BYTE set, it
// tries each of them.
#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>

#include "keystore/keyring/keyring.h"
#include "keystore/records/walk.h"
#include "keystore/services/keys/token_view.h"
#include "tests/keystore/support/store_test.h"
#include "tests/support/bytes.h"

namespace mortise::test {
namespace {

constexpr std::size_t kPageBytes = 4096;
constexpr char kLost[] = "DATA_LOSS";
constexpr const char* kSmallKeys[] = {"disabled", "plain", "protected", "timed", "with-id"};
constexpr const char* kPeople[] = {"ada", "bob", "eve", "mallory", "newcomer"};

// Each answer, by the key or identity that it is about and then the question.
using Answers = std::map<std::pair<std::string, std::string>, std::string>;

// What a backup would hold and what it would report, by key and record.
class WalkedRecords final : public keystore::RecordVisitor {
 public:
  Answers answers;

 private:
  void OnKey(const keystore::StoredKey& key) override {
    answers[{key.name, "key"}] = key.record.DebugString();
  }
  void OnPart(const keystore::StoredKey& key, std::string_view name,
              keystore::SecretBytes plaintext) override {
    answers[{key.name, std::string(name)}] = core::AsText(plaintext);
  }
  void OnDamage(std::string_view key, std::string_view record, const absl::Status&) override {
    answers[{std::string(key), std::string(record)}] = kLost;
  }
};

// The parameter is the store's format when the damage is done.
class DamageTest : public StoreTest, public testing::WithParamInterface<int> {
 protected:
  void SetUp() override {
    StoreTest::SetUp();
    SQLITE_ONLY();
    ASSERT_OK(Create("disabled", "hmac-sha256"));
    ASSERT_OK(Rotate("disabled"));
    ASSERT_OK(SetState("disabled", 1, "DISABLED"));
    ASSERT_OK(Create("plain", "hmac-sha256"));
    ASSERT_OK(Create("protected", "hmac-sha256", "policy { deletion_protected: true }"));
    ASSERT_OK(Create("timed", "hmac-sha256", "policy { rotation_period { seconds: 9999 } }"));
    ASSERT_OK(Create("with-id", "hmac-sha256", "labels { key: 'pkcs11.id' value: '0a' }"));
    ASSERT_OK(Create("realm", "mpin-bls381"));
    ASSERT_OK(SetIdentity("realm", "ada", "ACTIVE"));
    ASSERT_OK(SetIdentity("realm", "bob", "LOCKED"));
    ASSERT_OK(SetIdentity("realm", "eve", "REVOKED"));
    ASSERT_OK(SetIdentity("realm", "mallory", "REVOKED"));
    right_ = Ask();
    ASSERT_OK(Open());  // Closing saves the last uses.
    right_records_ = Walk();
    store_.reset();
    if (GetParam() == 1) Sql("DROP TABLE roster; DROP TABLE roster_copy; PRAGMA user_version = 1");
    pristine_ = ReadFile(store_file());
  }

  template <class Response>
  static std::string Text(const Reply<Response>& reply) {
    if (absl::IsDataLoss(reply)) return kLost;
    return reply.ok() ? reply.response.DebugString() : keystore::ReasonOf(reply);
  }

  Answers Ask() {
    Answers answers;
    for (const char* name : kSmallKeys) {
      answers[{name, "get"}] = Text(Get(name));
      answers[{name, "mac"}] = Text(Call(&Crypto::Mac, Ref(name)));
      answers[{name, "mac 1"}] = Text(Call(&Crypto::Mac, Ref(name, 1)));
    }
    answers[{"absent", "get"}] = Text(Get("absent"));
    answers[{"realm", "get"}] = Text(Get("realm"));
    const bool has_realm = Get("realm").ok();
    for (const char* name : kPeople) {
      answers[{has_realm ? name : "realm", name}] = Text(GetIdentity("realm", name));
    }

    v1::FindTokenKeysRequest by_id;
    by_id.set_id("\x0a");
    Reply<v1::FindTokenKeysResponse> found;
    found.status = keystore::FindTokenKeys(store_->keyring(), caller_, by_id, found.response);
    // In format 1, nothing else knows the id of a key that is lost.
    const bool id_is_lost = GetParam() == 1 && answers[{"with-id", "get"}] == kLost;
    answers[{"with-id", "find"}] = id_is_lost ? kLost : Text(found);
    return answers;
  }

  Answers Walk() {
    WalkedRecords walked;
    for (keystore::StoreWalk walk(store_->keyring().records()); !walk.done();) {
      const absl::Status step = walk.Step(walked);
      EXPECT_OK(step) << "a backup would fail";
      if (!step.ok()) break;
    }
    return walked.answers;
  }

  // Gives the keys and identities that are lost.
  std::set<std::string> CheckAnswers() {
    std::set<std::string> lost;
    for (const auto& [question, answer] : Ask()) {
      if (answer == kLost) {
        lost.insert(question.first);
      } else {
        EXPECT_EQ(answer, right_[question]) << question.first << ", " << question.second;
      }
    }
    return lost;
  }

  // Nothing drops out of a list or a backup without a word.
  void CheckLists(bool nothing_lost) {
    std::set<std::string> names;
    const auto keys = Call(&Keys::ListKeys, "");
    for (const v1::Key& key : keys->keys()) names.insert(key.name());
    EXPECT_THAT(names, testing::IsSupersetOf(kSmallKeys));
    const auto people = Call(&Realms::ListIdentities, "realm: 'realm'");
    if (!absl::IsDataLoss(people)) {
      EXPECT_GE(people->identities_size() + people->damaged_size(), 3);
    }
    CheckBackup(nothing_lost);
  }

  void CheckBackup(bool nothing_lost) {
    Answers walked = Walk();
    if (nothing_lost && GetParam() == 2) {
      EXPECT_EQ(stats().keys, 6);
    }
    for (const auto& [record, content] : right_records_) {
      const bool is_reported = walked[record] == kLost || walked[{record.first, "key"}] == kLost;
      EXPECT_TRUE(walked[record] == content || is_reported) << record.first << " " << record.second;
      // What calls can read, a backup saves.
      if (record.second == "key" && Get(record.first).ok()) {
        EXPECT_EQ(walked[record], content);
      }
    }
  }

  // What is acknowledged is kept, or is known to be lost, and the damage does not spread. Gives
  // whether the store took changes.
  bool CheckChanges() {
    const Answers before = Walk();
    const absl::Status revoked = SetIdentity("realm", "ada", "REVOKED");
    const absl::Status deleted = Delete("plain");
    const absl::Status created = Create("new", "hmac-sha256");
    const absl::Status opened = Open();
    EXPECT_OK(opened);
    if (!opened.ok()) return false;
    Answers after = Walk();
    for (const auto& [record, content] : before) {
      if (content == kLost || record.first == "plain" || record.first == "realm") continue;
      EXPECT_TRUE(after[record] == content) << "spread to " << record.first << " " << record.second;
    }
    if (created.ok()) {
      EXPECT_OK(Call(&Crypto::Mac, Ref("new")));
    }
    const auto ada = GetIdentity("realm", "ada");
    if (revoked.ok() && !absl::IsDataLoss(ada)) {
      EXPECT_EQ(ada->state(), v1::IDENTITY_STATE_REVOKED);
    }
    if (deleted.ok()) {
      EXPECT_FALSE(Get("plain").ok());
    }
    const auto eve = GetIdentity("realm", "eve");
    EXPECT_TRUE(absl::IsDataLoss(eve) || eve->state() == v1::IDENTITY_STATE_REVOKED);
    return created.ok();
  }

  // A damaged list of free pages could hand the roster a page that holds keys. So the store keeps
  // format 1 and takes no change, but every record can still be used and backed up.
  void CheckRefusedMigration(const absl::Status& refusal) {
    EXPECT_REASON(refusal, "DAMAGED_STORE");
    EXPECT_REASON(Delete("plain"), "DAMAGED_STORE");
    EXPECT_EQ(Ask(), right_);
    EXPECT_EQ(Walk(), right_records_);
  }

  void CheckRefusesChangesTo(const std::string& damaged) {
    WriteFile(store_file(), damaged);
    absl::Status opened = Open();
    ASSERT_NE(store_, nullptr) << opened;
    if (opened.ok()) opened = store_->keyring().records().Migrate();
    CheckRefusedMigration(GetParam() == 1 ? opened : Create("new").status);
    store_.reset();
  }

  // The file's header names the first page of that list, and so small a store has no second.
  std::size_t FreeListOffset() const {
    return (core::LoadBigEndian<std::uint32_t>(&core::AsBytes(pristine_)[32]) - 1) * kPageBytes;
  }
  bool IsInFreeList(std::size_t at) const { return at - at % kPageBytes == FreeListOffset(); }

  // Unused space is zero, and no field of a page has 16 zeros on either side.
  bool IsInUse(std::size_t at) const {
    return pristine_.find_first_not_of('\0', at - std::min<std::size_t>(at, 16)) <= at + 16;
  }

  std::vector<std::size_t> Offsets(SeededRandom& random) const {
    std::vector<std::size_t> offsets;
    if (std::getenv("MORTISE_DAMAGE_EVERY_BYTE") != nullptr) {
      for (std::size_t at = 0; at < pristine_.size(); ++at) {
        if (IsInUse(at)) offsets.push_back(at);
      }
      return offsets;
    }
    // A quarter of the sample is in the few bytes that give each page its shape.
    while (offsets.size() < 600) {
      const std::size_t page = random.Below(pristine_.size() / kPageBytes) * kPageBytes;
      const std::size_t at = page + random.Below(offsets.size() % 4 == 0 ? 40 : kPageBytes);
      if (IsInUse(at)) offsets.push_back(at);
    }
    return offsets;
  }

  // Whether the byte is part of a name or a sealed record, in a table, an index or the roster.
  std::vector<bool> ContentBytes() const {
    std::vector<bool> is_content(pristine_.size());
    const std::string roster = GetParam() == 2 ? " UNION SELECT hex(content) FROM roster" : "";
    for (const std::string& hex :
         Sql("SELECT hex(sealed) FROM keys UNION SELECT hex(sealed) FROM parts UNION "
             "SELECT hex(name) FROM keys UNION SELECT hex(name) FROM parts" +
             roster)) {
      const std::string bytes(core::AsText(FromHex(hex)));
      for (std::size_t at = pristine_.find(bytes, kPageBytes); at != std::string::npos;
           at = pristine_.find(bytes, at + 1)) {
        std::fill_n(is_content.begin() + static_cast<std::ptrdiff_t>(at), bytes.size(), true);
      }
    }
    return is_content;
  }

  Answers right_, right_records_;
  std::string pristine_;
};

TEST_P(DamageTest, AnyByteGivesTheRightAnswerOrDataLoss) {
  const std::vector<bool> is_content = ContentBytes();
  SeededRandom random;
  std::map<std::string, int> outcomes;
  for (const std::size_t at : Offsets(random)) {
    std::string damaged = pristine_;
    damaged[at] = static_cast<char>(damaged[at] ^ 1 << random.Below(8));
    SCOPED_TRACE(Concat("page ", at / kPageBytes + 1, ", byte ", at % kPageBytes, " becomes ",
                        static_cast<unsigned char>(damaged[at])));
    store_.reset();
    std::filesystem::remove(store_file() + "-journal");
    WriteFile(store_file(), damaged);
    absl::Status opened = Open();
    if (opened.ok()) opened = store_->keyring().records().Migrate();
    if (!opened.ok() && at >= 2 * kPageBytes) {
      ASSERT_NE(store_, nullptr) << opened;
      EXPECT_REASON(opened, "DAMAGED_STORE");
      EXPECT_FALSE(is_content[at]);
      if (IsInFreeList(at)) CheckRefusedMigration(opened);
      CheckBackup(CheckAnswers().empty());
      ++outcomes["prevents the migration"];
      if (HasFailure()) return;
      continue;
    }
    if (!opened.ok()) {  // The first two pages are SQLite's schema and the store's header.
      ++outcomes[store_ == nullptr ? "does not open" : "prevents the migration"];
      continue;
    }
    const std::set<std::string> lost = CheckAnswers();
    // Identities go with their realm.
    if (is_content[at] && lost.count("realm") == 0) {
      EXPECT_LE(lost.size(), 1) << testing::PrintToString(lost);
    }
    CheckLists(lost.empty());
    if (!CheckChanges()) ++outcomes["also prevents changes"];
    ++outcomes[lost.empty() ? "costs nothing" : lost.size() == 1 ? "costs one" : "costs several"];
    if (HasFailure()) return;
  }
  EXPECT_GT(outcomes["costs nothing"], 0);
  EXPECT_GT(outcomes["costs one"], 0);
  for (const auto& [outcome, count] : outcomes) {
    std::printf("Format %d, a damaged byte %s: %d\n", GetParam(), outcome.c_str(), count);
  }
}

TEST_P(DamageTest, NoChangeTakesAPageInUseForAFreeOne) {
  for (const char* table : {"header", "keys", "parts"}) {
    const std::string root =
        Sql(Concat("SELECT rootpage FROM sqlite_schema WHERE name = '", table, "'")).at(0);
    std::string damaged = pristine_;
    damaged[FreeListOffset() + 11] = static_cast<char>(std::stoi(root));  // Its first entry.
    ASSERT_NO_FATAL_FAILURE(CheckRefusesChangesTo(damaged));
  }
}

TEST_P(DamageTest, NoChangeTakesAFreePageTwice) {
  std::string damaged = pristine_;
  damaged.replace(FreeListOffset() + 8, 4, pristine_, FreeListOffset() + 12, 4);
  CheckRefusesChangesTo(damaged);
}

TEST_P(DamageTest, DeletingARecordThatRunsIntoAnothersPageSparesTheOther) {
  ASSERT_OK(Open());
  ASSERT_OK(store_->keyring().records().Migrate());
  for (const char* name : {"first", "second"}) {
    v1::ImportKeyRequest request;
    request.set_name(name);
    request.set_algorithm("data");
    request.set_raw_secret(std::string(20'000, 'x'));
    v1::ImportKeyResponse response;
    ASSERT_OK(store_->keys().ImportKey(caller_, request, response));
  }
  const Answers whole = Walk();
  store_.reset();

  // A long record goes on in a chain of pages, each of which starts with the number of the next.
  const std::string file = ReadFile(store_file());
  const auto link_to_last_page = [&](const char* name) {
    const auto end = FromHex(Sql(Concat("SELECT hex(substr(sealed, -32)) FROM parts WHERE ",
                                        "length(sealed) > 20000 AND key_name = '", name, "'"))
                                 .at(0));
    const std::size_t last = file.find(core::AsText(end)) / kPageBytes + 1;
    std::size_t at = 0;
    while (core::LoadBigEndian<std::uint32_t>(&core::AsBytes(file.substr(at, 4))[0]) != last) {
      at += kPageBytes;
    }
    return at;
  };
  const std::size_t first = link_to_last_page("first"), second = link_to_last_page("second");

  // The damage comes after the daemon's first look at the file.
  ASSERT_OK(Open());
  ASSERT_OK(SetIdentity("realm", "ada", "REVOKED"));
  std::fstream(store_file(), std::ios::in | std::ios::out | std::ios::binary)
      .seekp(static_cast<std::streamoff>(first))
      .write(&file[second], 4);
  ASSERT_EQ(Walk().at({"first", "version/1"}), kLost);
  EXPECT_REASON(Delete("first"), "DAMAGED_STORE");
  ASSERT_OK(Open());
  EXPECT_REASON(Delete("first"), "DAMAGED_STORE");
  const Answers::key_type other = {"second", "version/1"};
  EXPECT_TRUE(Walk().at(other) == whole.at(other));
}

TEST_P(DamageTest, ARowThatTakesAnothersRowidHidesNeither) {
  // In a cell, the rowid and the record's header of six bytes come just before the first column.
  const std::string last = Sql("SELECT hex(key_name || name) FROM parts WHERE rowid = 11").at(0);
  const std::string name(core::AsText(FromHex(last)));
  std::size_t at = pristine_.find(name);
  while (at != std::string::npos && pristine_[at - 7] != 11) at = pristine_.find(name, at + 1);
  ASSERT_NE(at, std::string::npos);
  std::string damaged = pristine_;
  damaged[at - 7] = 9;
  WriteFile(store_file(), damaged);
  ASSERT_OK(Open());
  ASSERT_OK(store_->keyring().records().Migrate());
  EXPECT_REASON(Create("new"), "DAMAGED_STORE") << "a new row could take the last one's rowid";
  CheckLists(CheckAnswers().empty());
}

INSTANTIATE_TEST_SUITE_P(Formats, DamageTest, testing::Values(1, 2));

}  // namespace
}  // namespace mortise::test
