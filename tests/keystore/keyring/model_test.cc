// Threads change and use keys at once, and a plain model says what each use may see.
#include <openssl/hmac.h>

#include <thread>

#include "keystore/custody/custody.h"
#include "tests/keystore/support/store_test.h"
#include "tests/support/bytes.h"

namespace mortise::test {
namespace {

struct ModelKey {
  struct Version {
    std::string secret;
    std::string state = "ENABLED";
  };

  // The MAC, or the reason that there is none. Version 0 is the primary.
  std::string Mac(std::uint32_t number) const {
    if (versions.empty()) return "KEY_NOT_FOUND";
    if (number > versions.size()) return "VERSION_NOT_FOUND";
    const Version& version = versions[(number != 0 ? number : primary) - 1];
    if (version.state != "ENABLED") return "VERSION_" + version.state;
    std::string mac(32, '\0');
    HMAC(EVP_sha256(), version.secret.data(), 32, nullptr, 0, core::AsMutableBytes(mac).data(),
         nullptr);
    return mac;
  }

  std::vector<Version> versions;
  std::uint32_t primary = 0;
};

// One thread writes a state, announces it as begun, makes the change, and announces it as done. So
// a use must see one of the states from the last done before it to the last begun after it.
struct History {
  static constexpr int kChanges = 150;
  std::vector<ModelKey> states{kChanges + 1};
  std::atomic<int> begun = 0;
  std::atomic<int> done = 0;
};

class ModelTest : public StoreTest {
 protected:
  void ChangeAtRandom(const std::string& name, History& history, SeededRandom& random) {
    ModelKey& key = history.states[history.done + 1] = history.states[history.done];
    const auto count = static_cast<std::uint32_t>(key.versions.size());
    const auto number = static_cast<std::uint32_t>(1 + random.Below(std::max(count, 1U)));
    const std::size_t choice = random.Below(12);
    std::function<absl::Status()> change;
    if (count == 0 || choice < 3 || key.versions[number - 1].state == "DESTROYED") {
      const bool staged = count > 0 && choice == 0;
      key.versions.push_back({std::string(core::AsText(random.Next(32)))});
      if (!staged) key.primary = count + 1;
      const std::string how = count == 0 ? "algorithm: 'hmac-sha256'"
                                         : Concat("as_new_version: true staged: ", int{staged});
      change = [&, how] {
        return Call(&Keys::ImportKey, "name: ", Literal(name),
                    "raw_secret: ", Literal(key.versions.back().secret), how);
      };
    } else if (std::string& state = key.versions[number - 1].state; choice == 3) {
      key = {};
      change = [&] { return Delete(name); };
    } else if (choice < 7 && state == "ENABLED") {
      key.primary = number;
      change = [&] { return Call(&Keys::SetPrimaryVersion, Ref(name, number)); };
    } else {
      state = state == "ENABLED" ? "DISABLED" : choice < 6 ? "DESTROYED" : "ENABLED";
      change = [&, wanted = state] { return SetState(name, number, wanted); };
    }
    ++history.begun;
    EXPECT_OK(change());
    ++history.done;
  }

  void UseAndCompare(const std::string& name, const History& history, std::uint32_t version) {
    const int first = history.done;
    const auto reply = Call(&Crypto::Mac, Ref(name, version));
    const int last = history.begun;
    std::vector<std::string> possible;
    for (int i = first; i <= last; ++i) possible.push_back(history.states[i].Mac(version));
    EXPECT_THAT(possible, testing::Contains(reply.ok() ? reply->mac() : keystore::ReasonOf(reply)));
  }
};

TEST_F(ModelTest, EveryUseSeesAStateThatWasCurrentDuringIt) {
  options_.cache_size = 4;
  options_.maintenance_thread = true;
  ASSERT_OK(Open());
  constexpr int kKeys = 3;
  History histories[kKeys];
  std::atomic<int> changing = kKeys;
  std::atomic<int> uses = 0;
  std::vector<std::thread> threads;
  for (int k = 0; k < kKeys; ++k) {
    threads.emplace_back([&, k] {
      SeededRandom random(k);
      while (histories[k].done < History::kChanges) ChangeAtRandom(Concat(k), histories[k], random);
      --changing;
    });
    threads.emplace_back([&, k] {
      for (SeededRandom random(100 + k); changing > 0 && !HasFailure(); ++uses) {
        const std::size_t which = random.Below(kKeys);
        UseAndCompare(Concat(which), histories[which], random.Below(4));
      }
    });
  }
  for (int rotations = 0; rotations < 3; ++rotations) {
    while (histories[0].done < 40 * rotations) std::this_thread::yield();
    v1::RotateRootKeyResponse rotated;
    EXPECT_OK(store_->custody().RotateRootKey(caller_, {}, rotated));
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_GT(uses, 10);

  ASSERT_OK(Open());
  for (int k = 0; k < kKeys; ++k) {
    for (std::uint32_t version = 0; version < 20; ++version) {
      UseAndCompare(Concat(k), histories[k], version);
    }
  }
}

}  // namespace
}  // namespace mortise::test
