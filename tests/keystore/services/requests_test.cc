#include "keystore/services/operations/requests.h"

#include <gtest/gtest.h>

namespace mortise::keystore {
namespace {

const Algorithm& Row(std::string_view name) { return *FindAlgorithm(name).value(); }

TEST(RequestsTest, AnAgreedKeyIsTheKdfsOutput) {
  const auto key = Row("x25519").Generate().value();
  v1::AgreeRequest request;
  request.mutable_peer()->set_raw(key->PublicKey().value().raw);
  EXPECT_FALSE(AgreeKeyWith(*key, request, Row("aes192-gcm")).ok()) << "without a KDF";

  request.mutable_kdf()->set_length(24);
  v1::AgreeResponse response;
  ASSERT_TRUE(AgreeWith(*key, request, response).ok());
  EXPECT_EQ(core::AsText(AgreeKeyWith(*key, request, Row("aes192-gcm")).value()->SecretPart()),
            response.secret());
  EXPECT_FALSE(AgreeKeyWith(*key, request, Row("aes128-gcm")).ok());
  EXPECT_FALSE(AgreeKeyWith(*key, request, Row("ed25519")).ok());
}

TEST(RequestsTest, AGroupSignsMessagesAndDigestsThatShareTheirOptions) {
  const auto key = Row("ecdsa-p256").Generate().value();
  std::array<v1::SignRequest, 3> requests;
  std::array<v1::SignResponse, 3> responses;
  std::array<GroupMember<v1::SignRequest, v1::SignResponse>, 3> group;
  for (std::size_t i = 0; i < group.size(); ++i) {
    requests[i].set_message("message");
    requests[i].set_deterministic(true);
    group[i] = {&requests[i], &responses[i]};
  }
  requests[1].set_digest(std::string(32, 'd'));
  requests[2].mutable_options()->set_hash(v1::HASH_SHA512);
  SignGroupWith(*key, group);
  EXPECT_FALSE(group[2].answered);
  for (const std::size_t i : {0, 1}) {
    v1::SignResponse alone;
    ASSERT_TRUE(SignWith(*key, requests[i], alone).ok());
    EXPECT_TRUE(group[i].answered);
    EXPECT_EQ(responses[i].signature(), alone.signature());
  }
}

}  // namespace
}  // namespace mortise::keystore
