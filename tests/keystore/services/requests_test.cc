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

TEST(RequestsTest, EachLaneSignsWithItsOwnKeyAndOptions) {
  std::array<std::unique_ptr<const KeyMaterial>, 8> keys;
  std::array<v1::SignRequest, keys.size()> requests;
  std::array<v1::SignResponse, keys.size()> responses;
  std::array<SignLane, keys.size()> lanes;
  for (std::size_t i = 0; i < lanes.size(); ++i) {
    keys[i] = Row("ecdsa-p256").Generate().value();
    requests[i].set_message("message");
    requests[i].set_deterministic(true);
    lanes[i] = {keys[i].get(), &requests[i], &responses[i]};
  }
  requests[0].set_digest("too short");
  requests[1].set_digest(std::string(32, 'd'));
  requests[2].mutable_options()->set_hash(v1::HASH_SHA512);
  requests[3].mutable_options()->set_ecdsa_encoding(v1::ECDSA_ENCODING_RAW);
  requests[4].set_deterministic(false);
  RunLanes(lanes);
  EXPECT_FALSE(lanes[0].answered);
  requests[4].set_deterministic(true);
  for (std::size_t i = 1; i < lanes.size(); ++i) {
    v1::SignResponse alone;
    ASSERT_TRUE(SignWith(*keys[i], requests[i], alone).ok());
    EXPECT_TRUE(lanes[i].answered);
    EXPECT_EQ(responses[i].signature() == alone.signature(), i != 4) << i;
  }
  v1::VerifyRequest hedged;
  hedged.set_message("message");
  hedged.set_signature(responses[4].signature());
  EXPECT_TRUE(VerifyWith(*keys[4], hedged).value());
}

}  // namespace
}  // namespace mortise::keystore
