// The roster against std::map, and what a fault in its two copies costs.
#include "keystore/records/roster.h"

#include "keystore/custody/header.h"
#include "keystore/storage/sqlite_storage.h"
#include "keystore/store/inspection.h"
#include "tests/keystore/support/store_test.h"
#include "tests/support/bytes.h"

namespace mortise::test {
namespace {

using keystore::Roster;

class RosterTest : public StoreTest {
 protected:
  void SetUp() override {
    StoreTest::SetUp();
    SQLITE_ONLY();
  }

  std::uint64_t Faults() {
    return keystore::Inspect(*store_, [](std::string_view /*fault*/) {})->faults;
  }
};

TEST_F(RosterTest, BehavesAsAMapThroughGrowthAndShrinking) {
  store_.reset();
  const auto storage = *keystore::OpenSqliteStorage(*keystore::DataFolder::Lock(options_.data_dir));
  keystore::RosterCache cache;
  stored::RosterRoot root;
  std::map<std::string, std::string> model;
  SeededRandom random;
  // Long names make a deep tree of few entries.
  const auto some_name = [&] {
    const std::size_t number = random.Below(3000);
    return Concat(number, std::string(number % 7 == 0 ? 2040 : number % 300, 'x'));
  };
  const auto apply = [&](const keystore::RosterEdits& edits) {
    std::vector<keystore::RosterNode> nodes;
    {
      const auto snapshot = *storage->Read();
      Roster roster(*snapshot, root, cache);
      nodes = *roster.Apply(edits);
      root = roster.root();
    }
    EXPECT_OK(storage->Commit({}, nodes));
    return nodes.size();
  };

  for (int round = 0; round < 150; ++round) {
    keystore::RosterEdits edits;
    if (round % 5 == 4) edits.erased_prefixes.push_back(Concat(random.Below(40)));
    for (const std::string& prefix : edits.erased_prefixes) {
      model.erase(model.lower_bound(prefix), model.lower_bound(prefix + "\xff"));
    }
    for (std::size_t count = round % 30 == 0 ? 900 : random.Below(20); count > 0; --count) {
      edits.entries[some_name()] =
          random.Below(3) == 0 ? std::nullopt : std::optional(Concat(round));
    }
    for (const auto& [name, value] : edits.entries) {
      model.erase(name);
      if (value) model[name] = *value;
    }
    apply(edits);

    const auto snapshot = *storage->Read();
    Roster roster(*snapshot, root, cache);
    for (int i = 0; i < 20; ++i) {
      const std::string name = some_name();
      const Roster::Entry* found = *roster.From(name);
      const auto expected = model.lower_bound(name);
      ASSERT_EQ(found == nullptr, expected == model.end());
      ASSERT_TRUE(found == nullptr || found->name == expected->first);
    }
    if (round % 10 != 9) continue;
    std::map<std::string, std::string> listed;
    for (const Roster::Entry* entry = *roster.From(""); entry != nullptr;) {
      listed[std::string(entry->name)] = entry->value;
      entry = *roster.From(std::string(entry->name) + '\0');
    }
    ASSERT_TRUE(listed == model) << round;
  }

  ASSERT_GT(std::stoi(Sql("SELECT count(*) FROM roster")[0]), 200);
  EXPECT_LT(apply({{}, {{model.begin()->first, "one node a level"}}, 0}), 20);
  apply({{""}, {}, 0});
  EXPECT_EQ(root.top(), "");
  EXPECT_THAT(Sql("SELECT count(*) FROM roster WHERE id != 0"), testing::ElementsAre("0"));
}

TEST_F(RosterTest, EitherCopyWillDoAndTheNextChangeMendsTheOther) {
  for (int i = 0; i < 100; ++i) ASSERT_OK(Create(Concat(i)));
  for (const char* table : {"roster", "roster_copy"}) {
    store_.reset();
    // The leaf of the first keys, which a change to the last does not need.
    Sql(Concat("UPDATE ", table, " SET content = x'00' WHERE id = 0 OR ",
               "instr(content, x'72300076657273696f6e2f31') > 0"));
    ASSERT_OK(Open());
    EXPECT_EQ(Faults(), 1);
    EXPECT_OK(Encrypt("0"));
    EXPECT_OK(Rotate("99"));
    EXPECT_EQ(Faults(), 0);
  }
}

TEST_F(RosterTest, ChangesGoOnWhenOneOfItsTablesIsLost) {
  ASSERT_OK(Create("k"));
  const std::string pristine = ReadFile(store_file());
  for (const char* table : {"roster", "roster_copy"}) {
    store_.reset();
    WriteFile(store_file(), pristine);
    const std::size_t page =
        std::stoul(Sql(Concat("SELECT rootpage FROM sqlite_schema WHERE name = '", table, "'"))[0]);
    WriteFile(store_file(), std::string(pristine).replace((page - 1) * 4096, 4096, 4096, '\0'));
    ASSERT_OK(Open());
    ASSERT_OK(SetState("k", 1, "DISABLED"));
    ASSERT_OK(Open());
    EXPECT_REASON(Encrypt("k"), "VERSION_DISABLED");
  }
}

TEST_F(RosterTest, RemovingItWithARecordIsNoCleanSlate) {
  ASSERT_OK(Create("realm", "mpin-bls381"));
  ASSERT_OK(SetIdentity("realm", "eve", "REVOKED"));
  const std::string pristine = ReadFile(store_file());
  for (const char* more :
       {"", "PRAGMA user_version = 1", "DELETE FROM roster; DELETE FROM roster_copy",
        "DROP TABLE roster; DROP TABLE roster_copy"}) {
    store_.reset();
    WriteFile(store_file(), pristine);
    Sql(Concat("DELETE FROM parts WHERE name GLOB 'mpin/*'; ", more));
    ASSERT_OK(Open());
    EXPECT_REASON(GetIdentity("realm", "eve"), "DAMAGED_RECORD") << more;
  }
}

}  // namespace
}  // namespace mortise::test
