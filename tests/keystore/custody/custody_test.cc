// Sealing at run time, protectors, and rotating the root key, also on a failing disk.
#include "keystore/custody/custody.h"

#include <filesystem>
#include <thread>

#include "absl/strings/escaping.h"
#include "keystore/base/partial_change.h"
#include "keystore/store/inspection.h"
#include "tests/keystore/support/store_test.h"

namespace mortise::test {
namespace {

using keystore::Custody;
using testing::ElementsAre;

class CustodyTest : public StoreTest {
 protected:
  template <class Request, class Response, class... Text>
  Reply<Response> Ask(absl::Status (Custody::*method)(keystore::Caller&, const Request&, Response&),
                      const Text&... text) {
    Request request;
    Parse(Concat(text...), request);
    Reply<Response> reply;
    reply.status = (store_->custody().*method)(caller_, request, reply.response);
    return reply;
  }

  static std::string SpareFile() {
    return "key_file: 'a spare key file, of text and long enough' ";
  }
  absl::Status AddSpare() { return Ask(&Custody::AddProtector, "name: 'spare' ", SpareFile()); }
  absl::Status Reopen(const std::string& secret) {
    store_.reset();
    ASSIGN_OR_RETURN(store_, keystore::KeyStore::OpenSealed(options_));
    return Ask(&Custody::Unseal, secret);
  }

  std::vector<std::string> Generations() {
    return Sql(
        "SELECT hex(substr(sealed, 2, 4)) FROM keys UNION "
        "SELECT hex(substr(sealed, 2, 4)) FROM parts");
  }

  std::string Faults() {
    std::string faults;
    EXPECT_OK(
        keystore::Inspect(*store_, [&](std::string_view fault) { faults += fault; }).status());
    return faults;
  }

  void Rewind(const std::string& pristine) {
    store_.reset();
    disk_.CutPower(FaultyDisk::Loss::kNothing);
    std::filesystem::remove(store_file() + "-journal");
    WriteFile(store_file(), pristine);
    ASSERT_OK(Open());
  }
};

TEST_F(CustodyTest, SealLeavesNothingInKeyMemoryAndSavesTheCounts) {
  ASSERT_OK(Ask(&Custody::Seal));
  const std::size_t idle = keystore::GetSecureMemoryUsage().used_bytes;
  ASSERT_OK(Ask(&Custody::Unseal));
  ASSERT_OK(Create("k"));
  ASSERT_OK(Ask(&Custody::RotateRootKey));
  const std::string ciphertext = Encrypt("k")->ciphertext();
  EXPECT_GT(keystore::GetSecureMemoryUsage().used_bytes, idle);

  const std::uint64_t writes = stats().writes_total;
  ASSERT_OK(Ask(&Custody::Seal));
  EXPECT_EQ(keystore::GetSecureMemoryUsage().used_bytes, idle);
  EXPECT_EQ(stats().writes_total, writes + 2) << "the count, and the last use";
  EXPECT_REASON(Decrypt("k", ciphertext), "SEALED");
  EXPECT_REASON(Create("new"), "SEALED");
  EXPECT_OK(store_->custody().UnsealAtStart());
  EXPECT_TRUE(Ask(&Custody::GetStatus)->sealed());

  EXPECT_EQ(Ask(&Custody::Unseal)->protector(), "key-file");
  EXPECT_EQ(Decrypt("k", ciphertext)->plaintext(), "hello");
}

TEST_F(CustodyTest, SealWaitsForThePassesThatAreOut) {
  ASSERT_OK(Create("k"));
  std::thread sealer;
  {
    const auto hold = store_->seal_state().HoldUnsealed();
    sealer = std::thread([&] { EXPECT_OK(Ask(&Custody::Seal)); });
    while (store_->seal_state().is_unsealed()) std::this_thread::yield();
    EXPECT_FALSE(store_->seal_state().HoldUnsealed());
    EXPECT_OK(Encrypt("k"));
  }
  sealer.join();
  EXPECT_REASON(Encrypt("k"), "SEALED");
}

TEST(ThrottleTest, WaitDoublesFromTheThirdFailureUpToAMinute) {
  keystore::Throttle throttle;
  auto now = keystore::Throttle::Clock::now();
  for (const int seconds : {0, 0, 1, 2, 4, 8, 16, 32, 64, 64}) {
    throttle.NoteFailure(now);
    EXPECT_EQ(throttle.Wait(now).count(), seconds);
    now += std::chrono::seconds(seconds);
    EXPECT_EQ(throttle.Wait(now).count(), 0);
  }
  throttle.NoteSuccess();
  throttle.NoteFailure(now);
  EXPECT_EQ(throttle.Wait(now).count(), 0);
}

TEST(ProofsTest, AProofLastsAnHour) {
  keystore::Proofs proofs;
  const auto now = keystore::Proofs::Clock::now();
  proofs.Note("a", now);
  proofs.Note("b", now + std::chrono::minutes(30));
  EXPECT_TRUE(proofs.Holds("a", now + std::chrono::minutes(59)));
  EXPECT_FALSE(proofs.Holds("a", now + std::chrono::minutes(60)));
  EXPECT_TRUE(proofs.Holds("b", now + std::chrono::minutes(60)));
  EXPECT_FALSE(proofs.Holds("c", now));
}

TEST_F(CustodyTest, RotationShutsOutARemovedProtectorEvenWithItsOldHeader) {
  SQLITE_ONLY();
  ASSERT_OK(Create("k"));
  ASSERT_OK(AddSpare());
  const std::string fingerprint = Ask(&Custody::GetStatus)->fingerprint();
  const keystore::SecretBytes derived = store_->DeriveSecret("test");
  Sql("CREATE TABLE old AS SELECT * FROM header");
  ASSERT_OK(Ask(&Custody::RemoveProtector, "name: 'spare'"));
  EXPECT_EQ(Ask(&Custody::RotateRootKey)->root_generation(), 2);
  EXPECT_THAT(Generations(), ElementsAre("00000002"));

  EXPECT_REASON(Reopen(SpareFile()), "WRONG_SECRET");
  ASSERT_OK(Open());
  EXPECT_EQ(Ask(&Custody::GetStatus)->fingerprint(), fingerprint);
  EXPECT_EQ(store_->DeriveSecret("test"), derived);
  Sql("UPDATE header SET content = (SELECT content FROM old)");
  ASSERT_OK(Reopen(SpareFile()));
  EXPECT_REASON(Encrypt("k"), "DAMAGED_RECORD");
}

TEST_F(CustodyTest, ProtectorPlantedInTheFileGetsNoRootKey) {
  SQLITE_ONLY();
  ASSERT_OK(AddSpare());
  stored::Header header = store_->custody().header()->content();
  header.mutable_protectors(1)->set_name("planted");
  Sql(Concat("UPDATE header SET content = x'", absl::BytesToHexString(header.SerializeAsString()),
             "'"));
  ASSERT_OK(Open());
  EXPECT_THAT(Faults(), testing::HasSubstr("\"planted\" is damaged"));
  EXPECT_REASON(Ask(&Custody::RotateRootKey), "DAMAGED_RECORD");
  EXPECT_REASON(Ask(&Custody::RemoveProtector, "name: 'key-file'"), "LAST_PROTECTOR");
  ASSERT_OK(Ask(&Custody::RemoveProtector, "name: 'planted'"));
  EXPECT_OK(Ask(&Custody::RotateRootKey));
}

TEST_F(CustodyTest, ARotationThatIsCutShortSaysWhetherItHasBegun) {
  const auto generation = [&] { return store_->custody().header()->content().root_generation(); };
  for (const std::uint32_t last : {1U, 2U}) {
    caller_.waiting = [&] {
      return generation() == last ? absl::CancelledError("gone") : absl::OkStatus();
    };
    const absl::Status status = Ask(&Custody::RotateRootKey);
    EXPECT_TRUE(absl::IsCancelled(status)) << status;
    EXPECT_EQ(keystore::HasChanged(status), last == 2);
  }
  // The next call finishes that rotation, and is cut short before it begins its own.
  caller_.waiting = [&] {
    const bool finished = !store_->keyring().records().root_keys()->previous;
    return finished ? absl::CancelledError("gone") : absl::OkStatus();
  };
  EXPECT_TRUE(keystore::HasChanged(Ask(&Custody::RotateRootKey)));
  EXPECT_FALSE(keystore::MayHaveChanged(Ask(&Custody::RotateRootKey)));
  caller_.waiting = nullptr;
}

TEST_F(CustodyTest, RotationPassesOverDamageAndCarriesAnyPart) {
  SQLITE_ONLY();
  for (const char* name : {"a", "b", "c"}) ASSERT_OK(Create(name));
  keystore::Records& records = store_->keyring().records();
  const keystore::StoredKey key = *records.ReadKey("c");
  keystore::Change early;  // Sealed before the rotation, and committed after it.
  early.parts.push_back(records.SealPart(key, "note/early", core::AsBytes("kept")));
  Sql("UPDATE parts SET sealed = x'00' WHERE key_name = 'b'");

  EXPECT_EQ(Ask(&Custody::RotateRootKey)->damaged_records(), 1);
  ASSERT_OK(records.Commit(early));
  EXPECT_EQ(Ask(&Custody::RotateRootKey)->damaged_records(), 1);
  EXPECT_EQ(core::AsText(**records.Read()->Part(key, "note/early")), "kept");
  EXPECT_OK(Encrypt("a"));
  EXPECT_REASON(Encrypt("b"), "DAMAGED_RECORD");
}

TEST_F(CustodyTest, ChangesAndUsesGoOnDuringRotations) {
  std::atomic<bool> stop = false;
  std::atomic<int> made = 0;
  std::thread worker([&] {
    for (; !stop; ++made) {
      // Only a call that two whole rotations overtake may be asked to try again.
      absl::Status status;
      do status = Create(Concat(made.load()));
      while (absl::IsAborted(status));
      EXPECT_OK(status);
      EXPECT_OK(Encrypt(Concat(made / 2)));
    }
  });
  for (int rotations = 0; rotations < 5 || made < 30; ++rotations) {
    EXPECT_EQ(Ask(&Custody::RotateRootKey)->damaged_records(), 0);
  }
  stop = true;
  worker.join();
  ASSERT_OK(Open());
  EXPECT_EQ(stats().keys, made);
  EXPECT_EQ(Faults(), "");
}

TEST_F(CustodyTest, RotationSurvivesAFaultAtEveryStep) {
  SQLITE_ONLY();
  ASSERT_OK(Create("k", "hmac-sha256"));
  ASSERT_OK(AddSpare());
  const std::string mac = Mac("k");
  const std::string pristine = ReadFile(store_file());
  using Loss = FaultyDisk::Loss;
  // Without a loss, the disk fails once and the store stays open.
  for (const std::optional<Loss> loss :
       {std::optional<Loss>(), {Loss::kAllUnsynced}, {Loss::kSomeSectors}}) {
    int step = 0;
    int resumed = 0;
    for (bool acknowledged = false; !acknowledged && !HasFailure(); ++step) {
      SCOPED_TRACE(Concat("step ", step));
      Rewind(pristine);
      disk_.FailAfter(step, FaultyDisk::State::kDead, /*lasting=*/loss.has_value());
      acknowledged = Ask(&Custody::RotateRootKey).ok();
      EXPECT_NE(acknowledged, disk_.has_failed());
      if (loss) {
        store_.reset();
        disk_.CutPower(*loss);
      }
      disk_.Set(FaultyDisk::State::kHealthy);
      ASSERT_OK(loss ? Open() : absl::OkStatus());
      EXPECT_EQ(Mac("k"), mac);
      ASSERT_OK(Create("after"));

      resumed += Ask(&Custody::GetStatus)->root_rotation_unfinished() ? 1 : 0;
      store_->Maintain();
      ASSERT_OK(Reopen(SpareFile()));
      const auto status = Ask(&Custody::GetStatus);
      EXPECT_FALSE(status->root_rotation_unfinished());
      EXPECT_GE(status->root_generation(), acknowledged ? 2 : 1);
      EXPECT_THAT(Generations(), ElementsAre(Concat("0000000", status->root_generation())));
      EXPECT_EQ(Faults(), "");
    }
    EXPECT_GT(resumed, 10);
  }
}

TEST_F(CustodyTest, ProtectorChangeIsWholeOrNothingAndMemoryAgreesWithTheDisk) {
  SQLITE_ONLY();
  const std::string pristine = ReadFile(store_file());
  int step = 0;
  for (bool acknowledged = false; !acknowledged && !HasFailure(); ++step) {
    Rewind(pristine);
    disk_.FailAfter(step, FaultyDisk::State::kDead, /*lasting=*/false);
    acknowledged = AddSpare().ok();
    disk_.Set(FaultyDisk::State::kHealthy);
    const bool listed = Ask(&Custody::ListProtectors)->protectors_size() == 2;
    EXPECT_TRUE(listed || !acknowledged);
    EXPECT_EQ(Reopen(SpareFile()).ok(), listed) << step;
    EXPECT_OK(Open());
  }
  EXPECT_GT(step, 5);
}

}  // namespace
}  // namespace mortise::test
