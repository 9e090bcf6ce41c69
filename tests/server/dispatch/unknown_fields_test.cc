#include "server/dispatch/unknown_fields.h"

#include <gtest/gtest.h>

#include "mortise/v1/crypto.pb.h"
#include "server/base/log.h"

namespace mortise::server {
namespace {

using Verdict = WireScanner::Verdict;

// What matters is one direction: whatever protobuf would skip, the scanner must not call clean.
TEST(WireScannerTest, AgreesWithReflectionOnDamagedRequests) {
  const google::protobuf::LogSilencer silence;
  v1::BatchRequest batch;
  v1::SignRequest& sign = *batch.add_operations()->mutable_sign();
  sign.mutable_key()->set_name("key");
  sign.mutable_options()->set_hash(v1::HASH_SHA384);
  batch.add_operations()->mutable_agree()->mutable_kdf()->set_length(300);
  const std::string good = batch.SerializeAsString();
  const WireScanner scanner(batch.GetDescriptor());
  ASSERT_EQ(scanner.Scan(good), Verdict::kClean);

  int with_unknown = 0;
  for (std::size_t position = 0; position < good.size(); ++position) {
    for (int byte = 0; byte < 256; ++byte) {
      std::string bytes = good;
      bytes[position] = static_cast<char>(byte);
      if (!batch.ParseFromString(bytes)) continue;
      const bool unknown = !RefuseUnknownFields(batch).ok();
      with_unknown += unknown;
      if (scanner.Scan(bytes) == Verdict::kClean) {
        EXPECT_FALSE(unknown) << Printable(bytes);
      } else {
        batch.DiscardUnknownFields();
        EXPECT_NE(batch.SerializeAsString(), bytes);
      }
    }
  }
  EXPECT_GT(with_unknown, 100);
}

TEST(WireScannerTest, BoundsDepthAndFields) {
  v1::CreateKeyRequest request;
  v1::KeyPolicy* policy = request.mutable_policy();
  for (int i = 0; i < 200; ++i) policy = policy->mutable_derived()->mutable_policy();
  const WireScanner scanner(request.GetDescriptor());
  EXPECT_EQ(scanner.Scan(request.SerializeAsString()), Verdict::kMalformed);

  std::string empty_names;
  for (std::size_t i = 0; i < WireScanner::kMaxFields; ++i) empty_names += {'\x0a', '\0'};
  EXPECT_EQ(scanner.Scan(empty_names), Verdict::kClean);
  EXPECT_EQ(scanner.Scan(empty_names + empty_names), Verdict::kTooManyFields);
}

}  // namespace
}  // namespace mortise::server
