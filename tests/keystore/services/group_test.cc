// Operations of several callers, run together.
#include <deque>

#include "tests/keystore/support/store_test.h"

namespace mortise::test {
namespace {

class GroupTest : public StoreTest {
 protected:
  using Asked = std::vector<std::pair<TestCaller*, std::string>>;

  // A "+" for each member that was answered, and a "-" for each that was left. Every answer must
  // be that of the single call.
  template <class Request, class Response>
  std::string Together(absl::Status (Crypto::*alone)(keystore::Caller&, const Request&, Response&),
                       const Asked& asked) {
    std::deque<Request> requests;
    std::deque<Response> responses;
    std::vector<keystore::GroupMember<Request, Response>> members;
    for (const auto& [caller, text] : asked) {
      Parse(text, requests.emplace_back());
      members.push_back({caller, &requests.back(), &responses.emplace_back()});
    }
    store_->operations().RunTogether(keystore::Group<Request, Response>(members));
    std::string marks;
    for (std::size_t i = 0; i < members.size(); ++i) {
      marks += members[i].answered ? '+' : '-';
      if (!members[i].answered) continue;
      Response single;
      EXPECT_OK((store_->operations().*alone)(*members[i].caller, requests[i], single));
      EXPECT_EQ(responses[i].SerializeAsString(), single.SerializeAsString()) << i;
      EXPECT_EQ(members[i].algorithm, asked[i].first->algorithm.load()) << i;
    }
    return marks;
  }

  static std::string Signing(const std::string& key, const std::string& more = "") {
    return Concat(Ref(key), " message: 'm' deterministic: true ", more);
  }

  TestCaller other_;
};

TEST_F(GroupTest, KeysOfOneAlgorithmSignTogetherAndALoneOneIsLeft) {
  for (const char* name : {"a", "b"}) ASSERT_OK(Create(name, "ecdsa-p256"));
  for (const char* name : {"c", "d"}) ASSERT_OK(Create(name, "ed25519"));
  ASSERT_OK(Create("lone", "ecdsa-p384"));
  ASSERT_OK(Rotate("b"));
  EXPECT_EQ(Together(&Crypto::Sign, {{&caller_, Signing("a")},
                                     {&other_, Ref("c") + " message: 'one'"},
                                     {&other_, Signing("lone")},
                                     {&other_, Signing("b")},
                                     {&other_, Ref("b", 1) + " message: '' deterministic: true"},
                                     {&caller_, Ref("d") + " message: 'two'"}}),
            "++-+++");
  EXPECT_EQ(Together(&Crypto::Sign, Asked(33, {&caller_, Signing("a")})),
            std::string(32, '+') + "-");
}

TEST_F(GroupTest, NoMemberBorrowsFromItsNeighbour) {
  ASSERT_OK(Create("a", "ecdsa-p256"));
  ASSERT_OK(Create("strict", "ecdsa-p256", "policy { signature_schemes: 'ecdsa-sha256' }"));
  ASSERT_OK(Create("off", "ecdsa-p256"));
  ASSERT_OK(Rotate("off"));
  ASSERT_OK(SetState("off", 1, "DISABLED"));
  other_.may = [](Right /*right*/, std::string_view name) { return name != "a"; };
  EXPECT_EQ(Together(&Crypto::Sign, {{&caller_, Signing("a")},
                                     {&other_, Signing("a")},
                                     {&caller_, Signing("a")},
                                     {&caller_, "key { name: 'a' uid: '00' } message: 'm'"},
                                     {&other_, Signing("strict")},
                                     {&other_, Signing("strict", "options { hash: HASH_SHA512 }")},
                                     {&other_, Signing("off")},
                                     {&other_, Ref("off", 1) + " message: 'm'"},
                                     {&other_, Signing("missing")},
                                     {&caller_, Ref("a") + " digest: 'short'"}}),
            "+-+-+-+---");
}

TEST_F(GroupTest, CallersOfOneKeyAgreeTogether) {
  for (const char* name : {"a", "b", "peer"}) ASSERT_OK(Create(name, "x25519"));
  const std::string peer =
      Concat(" peer { raw: ", Literal(Call(&Keys::GetPublicKey, Ref("peer"))->raw()), "} ");
  TestCaller outsider;
  outsider.Grant({Right::kDerive});
  EXPECT_EQ(Together(&Crypto::Agree, {{&caller_, Ref("a") + peer},
                                      {&outsider, Ref("a") + peer},
                                      {&other_, Ref("b") + peer},
                                      {&other_, Ref("a") + peer + "kdf { length: 20 }"},
                                      {&other_, Ref("a") + peer + "store_as: 'new'"},
                                      {&other_, Ref("a") + " peer { raw: 'short' }"},
                                      {&caller_, Ref("b") + peer}}),
            "+-++--+");
}

}  // namespace
}  // namespace mortise::test
