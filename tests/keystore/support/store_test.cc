#include "tests/keystore/support/store_test.h"

#include <google/protobuf/text_format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "absl/strings/escaping.h"
#include "keystore/records/sealer.h"
#if MORTISE_POSTGRES
#include "keystore/records/sealer.h"
#include "keystore/storage/postgres/session.h"
#endif

namespace mortise::test {

testing::AssertionResult EndsAs(const char* expression, const char* /*reason_text*/,
                                const absl::Status& status, const std::string& reason) {
  if (keystore::ReasonOf(status) == reason) return testing::AssertionSuccess();
  return testing::AssertionFailure() << expression << " is " << keystore::ReasonOf(status)
                                     << ", not " << reason << ": " << status.message();
}

std::string Literal(const std::string& bytes) { return "'" + absl::CEscape(bytes) + "' "; }

void Parse(const std::string& text, google::protobuf::Message& message) {
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message)) << text;
}

void TestCaller::Grant(const std::vector<Right>& rights) {
  may = [rights](Right right, std::string_view /*name*/) {
    return std::count(rights.begin(), rights.end(), right) != 0;
  };
}

void StoreTest::SetUp() {
  folder_ = testing::TempDir() + "mortise-store-XXXXXX";
  ASSERT_NE(mkdtemp(folder_.data()), nullptr);
  options_.data_dir = folder_ + "/data";
  options_.key_file = folder_ + "/key";
  options_.maintenance_thread = false;
  options_.max_stale_seconds = 600;
  options_.clock = [this] { return absl::FromUnixSeconds(now_); };
  options_.log = [this](keystore::LogLevel /*level*/, std::string_view message) {
    const std::lock_guard lock(log_mutex_);
    log_.append(message).append("\n");
  };
#if MORTISE_POSTGRES
  if (const char* database = std::getenv("MORTISE_TEST_POSTGRES")) {
    const std::string schema = "test_" + keystore::ToHex(keystore::NewUid());
    const auto session = keystore::postgres::Session::Open(database, std::chrono::minutes(1));
    ASSERT_OK(session.status());
    ASSERT_OK((*session)->RunScript(Concat("CREATE SCHEMA ", schema).c_str()));
    options_.postgres = Concat(database, " options=-csearch_path=", schema);
  }
#endif
  ASSERT_OK(Init());
  ASSERT_OK(Open());
}

void StoreTest::TearDown() {
  store_.reset();
  std::filesystem::remove_all(folder_);
}

absl::Status StoreTest::Init(bool use_existing_key_file) const {
  keystore::InitOptions init{options_.data_dir, options_.key_file, use_existing_key_file};
  init.postgres = options_.postgres;
  return keystore::KeyStore::Init(init);
}

absl::Status StoreTest::Open() {
  store_.reset();
  ASSIGN_OR_RETURN(store_, keystore::KeyStore::Open(options_));
  return absl::OkStatus();
}

std::string StoreTest::Ref(const std::string& name, std::uint32_t version) {
  return Concat("key { name: ", Literal(name), "version: ", version, " } ");
}

Reply<v1::CreateKeyResponse> StoreTest::Create(const std::string& name,
                                               const std::string& algorithm,
                                               const std::string& more) {
  return Call(&Keys::CreateKey, "name: ", Literal(name), "algorithm: ", Literal(algorithm), more);
}

Reply<v1::ImportKeyResponse> StoreTest::Import(const std::string& name, const std::string& secret,
                                               const std::string& more) {
  return Call(&Keys::ImportKey, "name: ", Literal(name),
              "algorithm: 'aes256-gcm' raw_secret: ", Literal(secret), more);
}

Reply<v1::GetKeyResponse> StoreTest::Get(const std::string& name) {
  return Call(&Keys::GetKey, "name: ", Literal(name));
}

Reply<v1::RotateKeyResponse> StoreTest::Rotate(const std::string& name, const std::string& more) {
  return Call(&Keys::RotateKey, "name: ", Literal(name), more);
}

Reply<v1::UpdateKeyResponse> StoreTest::Update(const std::string& name, const std::string& path,
                                               const std::string& more) {
  return Call(&Keys::UpdateKey, "name: ", Literal(name), "update_mask { paths: ", Literal(path),
              "} ", more);
}

Reply<v1::SetVersionStateResponse> StoreTest::SetState(const std::string& name,
                                                       std::uint32_t version,
                                                       const std::string& state) {
  return Call(&Keys::SetVersionState, Ref(name, version), "state: VERSION_STATE_", state);
}

absl::Status StoreTest::Delete(const std::string& name, const std::string& more) {
  return Call(&Keys::DeleteKey, "name: ", Literal(name), more);
}

Reply<v1::EncryptResponse> StoreTest::Encrypt(const std::string& name, const std::string& more) {
  return Call(&Crypto::Encrypt, Ref(name), "plaintext: 'hello' ", more);
}

Reply<v1::DecryptResponse> StoreTest::Decrypt(const std::string& name,
                                              const std::string& ciphertext) {
  return Call(&Crypto::Decrypt, Ref(name), "ciphertext: ", Literal(ciphertext));
}

std::string StoreTest::Mac(const std::string& name, std::uint32_t version) {
  return Call(&Crypto::Mac, Ref(name, version), "message: 'hello'")->mac();
}

Reply<v1::VerifyMacResponse> StoreTest::VerifyMac(const std::string& name, const std::string& mac,
                                                  std::uint32_t version) {
  return Call(&Crypto::VerifyMac, Ref(name, version), "message: 'hello' mac: ", Literal(mac));
}

absl::Status StoreTest::SetIdentity(const std::string& realm, const std::string& identity,
                                    const std::string& state) {
  return Call(&Realms::SetIdentityState, "realm: ", Literal(realm), "identity: ", Literal(identity),
              "state: IDENTITY_STATE_", state);
}

Reply<v1::GetIdentityResponse> StoreTest::GetIdentity(const std::string& realm,
                                                      const std::string& identity) {
  return Call(&Realms::GetIdentity, "realm: ", Literal(realm), "identity: ", Literal(identity));
}

std::vector<std::string> StoreTest::Sql(const std::string& script) const {
  sqlite3* db = nullptr;
  sqlite3_open(store_file().c_str(), &db);
  std::vector<std::string> rows;
  const auto collect = [](void* out, int /*columns*/, char** values, char** /*names*/) {
    static_cast<std::vector<std::string>*>(out)->emplace_back(values[0]);
    return 0;
  };
  EXPECT_EQ(sqlite3_exec(db, script.c_str(), collect, &rows, nullptr), SQLITE_OK)
      << sqlite3_errmsg(db);
  sqlite3_close(db);
  return rows;
}

std::string StoreTest::log() {
  const std::lock_guard lock(log_mutex_);
  return log_;
}

}  // namespace mortise::test
