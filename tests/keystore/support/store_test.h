// The fixture: a real store in a temporary folder, called with requests in protobuf's text format.
// If MORTISE_TEST_POSTGRES is a connection string, the store is in a new schema of that database.
#pragma once

#include <gmock/gmock.h>

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <type_traits>
#include <vector>

#include "keystore/base/status.h"
#include "keystore/services/mpin/realms.h"
#include "keystore/store/key_store.h"
#include "tests/keystore/support/faulty_disk.h"

// `outcome` is a Status or a Reply, and `reason` a stable reason's name.
#define EXPECT_REASON(outcome, reason) EXPECT_PRED_FORMAT2(::mortise::test::EndsAs, outcome, reason)
#define EXPECT_OK(outcome) EXPECT_REASON(outcome, "OK")
#define ASSERT_OK(outcome) ASSERT_PRED_FORMAT2(::mortise::test::EndsAs, outcome, "OK")

// For a test that reaches below the store, to its file or its disk, or that needs one clock.
#define SQLITE_ONLY() \
  if (shared()) GTEST_SKIP() << "it is about a store in SQLite"

namespace mortise::test {

using keystore::Concat;
using keystore::Right;
using Keys = keystore::KeyManager;
using Crypto = keystore::KeyOperations;
using Realms = keystore::MPinRealms;

testing::AssertionResult EndsAs(const char* expression, const char* /*reason_text*/,
                                const absl::Status& status, const std::string& reason);

// Reading the response of a failed call fails the test.
template <class Response>
struct Reply {
  operator absl::Status() const { return status; }
  bool ok() const { return status.ok(); }
  const Response* operator->() const {
    EXPECT_OK(status);
    return &response;
  }

  absl::Status status;
  Response response;
};

// As a string in the text format.
std::string Literal(const std::string& bytes);
void Parse(const std::string& text, google::protobuf::Message& message);

class TestCaller final : public keystore::Caller {
 public:
  bool May(Right right, std::string_view name) const override { return !may || may(right, name); }
  std::string_view Name() const override { return "user:test"; }
  absl::Status CheckWaiting() const override { return waiting ? waiting() : absl::OkStatus(); }
  void NoteAlgorithm(std::size_t index) override { algorithm = index; }

  void Grant(const std::vector<Right>& rights);

  std::function<bool(Right, std::string_view)> may;  // Everything, if empty.
  std::function<absl::Status()> waiting;
  std::atomic<std::size_t> algorithm = SIZE_MAX;
};

class StoreTest : public testing::Test {
 protected:
  static constexpr std::int64_t kToday = 1'790'000'000;
  static constexpr std::int64_t kDay = 24 * 3600;

  void SetUp() override;
  void TearDown() override;

  bool shared() const { return !options_.postgres.empty(); }
  absl::Status Init(bool use_existing_key_file = false) const;
  // Closes the store first.
  absl::Status Open();

  template <class Service, class Request, class Response, class... Text>
  Reply<Response> Call(absl::Status (Service::*method)(keystore::Caller&, const Request&,
                                                       Response&),
                       const Text&... text) {
    Request request;
    Parse(Concat(text...), request);
    Reply<Response> reply;
    if constexpr (std::is_same_v<Service, Keys>) {
      reply.status = (store_->keys().*method)(caller_, request, reply.response);
    } else if constexpr (std::is_same_v<Service, keystore::KeyWrapping>) {
      reply.status = (store_->wrapping().*method)(caller_, request, reply.response);
    } else if constexpr (std::is_same_v<Service, keystore::CertificateManager>) {
      reply.status = (store_->certificates().*method)(caller_, request, reply.response);
    } else if constexpr (std::is_same_v<Service, keystore::MPinRealms>) {
      reply.status = (store_->mpin().*method)(caller_, request, reply.response);
    } else {
      reply.status = (store_->operations().*method)(caller_, request, reply.response);
    }
    return reply;
  }

  // The common calls. `more` is added to the request.
  static std::string Ref(const std::string& name, std::uint32_t version = 0);
  Reply<v1::CreateKeyResponse> Create(const std::string& name,
                                      const std::string& algorithm = "aes256-gcm",
                                      const std::string& more = "");
  Reply<v1::ImportKeyResponse> Import(const std::string& name, const std::string& secret,
                                      const std::string& more = "");
  Reply<v1::GetKeyResponse> Get(const std::string& name);
  Reply<v1::RotateKeyResponse> Rotate(const std::string& name, const std::string& more = "");
  Reply<v1::UpdateKeyResponse> Update(const std::string& name, const std::string& path,
                                      const std::string& more = "");
  Reply<v1::SetVersionStateResponse> SetState(const std::string& name, std::uint32_t version,
                                              const std::string& state);
  absl::Status Delete(const std::string& name, const std::string& more = "");
  Reply<v1::EncryptResponse> Encrypt(const std::string& name, const std::string& more = "");
  Reply<v1::DecryptResponse> Decrypt(const std::string& name, const std::string& ciphertext);
  std::string Mac(const std::string& name, std::uint32_t version = 0);
  Reply<v1::VerifyMacResponse> VerifyMac(const std::string& name, const std::string& mac,
                                         std::uint32_t version = 0);
  absl::Status SetIdentity(const std::string& realm, const std::string& identity,
                           const std::string& state);
  Reply<v1::GetIdentityResponse> GetIdentity(const std::string& realm, const std::string& identity);
  std::uint32_t Primary(const std::string& name) { return Get(name)->key().primary_version(); }

  // Goes behind the store's back. Gives the first column of each row.
  std::vector<std::string> Sql(const std::string& script) const;
  std::string store_file() const { return options_.data_dir + "/mortise.db"; }
  keystore::Stats stats() const { return store_->GetStats(); }
  std::string log();

  FaultyDisk disk_;
  std::string folder_;
  std::atomic<std::int64_t> now_ = kToday;
  keystore::Options options_;
  TestCaller caller_;
  std::unique_ptr<keystore::KeyStore> store_;

 private:
  std::mutex log_mutex_;
  std::string log_;
};

}  // namespace mortise::test
