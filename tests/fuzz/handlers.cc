// Requests, from their bytes to a real store. An input is a method's name, a space and a request.
#include <google/protobuf/text_format.h>

#include <algorithm>
#include <chrono>
#include <future>

#include "keystore/base/reasons.h"
#include "tests/fuzz/backend.h"

namespace mortise::test {
namespace {

// Those up to the first empty line also make the store that every input meets.
// NOLINTBEGIN(bugprone-suspicious-missing-comma)
constexpr std::string_view kRequests[] = {
    "CreateKey name: 'sign' algorithm: 'ecdsa-p256' labels { key: 'pkcs11.id' value: '0a' }",
    "CreateKey name: 'ed' algorithm: 'ed25519' policy { rotation_period { seconds: 86400 } }",
    "CreateKey name: 'bls' algorithm: 'bls12-381'",
    "CreateKey name: 'x' algorithm: 'x25519' policy { derived { algorithm: 'aes128-gcm' } }",
    "CreateKey name: 'kem' algorithm: 'x-wing' policy { derived { algorithm: 'aes128-gcm' } }",
    "CreateKey name: 'mac' algorithm: 'hmac-sha256' policy { derived { algorithm: 'aes128-gcm' } }",
    "CreateKey name: 'link' algorithm: 'aes128-block-kdf' "
    "policy { derived { algorithm: 'aes128-ccm' policy { tag_bytes: 4 allow_caller_nonce: true } } "
    "}",
    "CreateKey name: 'lora' algorithm: 'lorawan-root' "
    "policy { derived { algorithm: 'lorawan-session' } }",
    "CreateKey name: 'wrap' algorithm: 'aes256-kwp' policy { wrapping: true }",
    "CreateKey name: 'realm' algorithm: 'mpin-bn254'",
    "CreateKey name: 'brief' algorithm: 'hpke-x25519' policy { lifetime { seconds: 600 } }",
    "ImportKey name: 'data' algorithm: 'aes128-gcm' raw_secret: '0123456789abcdef' "
    "policy { exportable: true allow_caller_nonce: true }",
    "RotateKey name: 'data' staged: true",
    "CreateKey name: 'ca' algorithm: 'ed25519'",
    "CreateAuthority name: 'ca' subject: 'CN=ca' confirm_clock: true",
    "",
    "Sign key { name: 'sign' } message: 'm' options { hash: HASH_SHA384 } deterministic: true",
    "Verify key { name: 'ed' } message: 'm' signature: 's'",
    "Agree key { name: 'x' } peer { raw: '0123456789abcdef0123456789abcdef' } kdf { length: 9 }",
    "Encrypt key { name: 'data' } plaintext: 'p' nonce: '0123456789ab' format: "
    "CIPHERTEXT_FORMAT_RAW",
    "Encrypt key { name: 'mac' } plaintext: 'p' associated_data: 'a' derivation_context: 'c'",
    "Decrypt key { name: 'data' } ciphertext: '\\1\\0\\0\\0\\0020123456789abcdef0123456789abcdef'",
    "Rewrap key { name: 'data' } ciphertext: '\\1\\0\\0\\0\\0010123456789abcdef0123456789abcdef'",
    "VerifyMac key { name: 'mac' version: 1 } message: 'm' mac: 't'",
    "Encrypt key { name: 'link' } plaintext: 'p' nonce: '0123456789abc' "
    "derivation_context: '0123456789abcdef' format: CIPHERTEXT_FORMAT_RAW",
    "Encrypt key { name: 'lora' } plaintext: '0123456789abcdef' format: CIPHERTEXT_FORMAT_RAW",
    "Mac key { name: 'lora' } message: 'm' derivation_context: '\\2abcdefghijklm\\0\\0'",
    "DeriveKey key { name: 'mac' } context: 'c' store_as: 'child'",
    "Encapsulate key { name: 'kem' } kdf { info: 'i' } store_as: 'sent'",
    "Decapsulate key { name: 'kem' } ciphertext: 'c' kdf { length: 9 }",
    "GenerateDataKey key { name: 'brief' } length: 32",
    "Batch operations { sign { key { name: 'ed' } message: 'a' } } "
    "operations { sign { key { name: 'ed' } message: 'b' } } operations { mac { key { name: 'mac' "
    "} } }",
    "Batch operations { agree { key { name: 'x' } peer { raw: '0123456789abcdef0123456789abcdef' } "
    "} }"
    "operations { agree { key { name: 'x' } peer { encoded: 'e' } kdf { length: 1 } } }",
    "UpdateKey name: 'ed' labels { key: 'a' value: 'b' } update_mask { paths: 'labels' }",
    "SetVersionState key { name: 'data' version: 2 } state: VERSION_STATE_DISABLED",
    "ListKeys page_size: 2",
    "ListKeyVersions name: 'data' page_size: 1",
    "GetPublicKey key { name: 'sign' }",
    "DeleteKey name: 'child'",
    "ExportKey key { name: 'data' } wrapping_key { name: 'wrap' }",
    "ImportWrappedKey name: 'new' wrapping_key { name: 'wrap' } wrapped_key: 'w'",
    "CreateCsr key { name: 'sign' } subject: 'CN=a\\\\,b,O=c,C=NO' alt_names: 'dns:a.b' "
    "alt_names: 'ip:::1'",
    "SelfSign key { name: 'ed' } subject: '/CN=a' not_before { seconds: 9 } validity { seconds: 9 "
    "}",
    "SetCertificateChain key { name: 'sign' } chain: '-----BEGIN CERTIFICATE-----\\nMAA=\\n'",
    "SetProfile name: 'ca' profile { name: 'p' allowed_names: 'ip:10.0.0.0/8' usages: 'ca' "
    "allowed_names: 'cn:a*' name_constraints: 'dns:.a' crl_url: 'http://a' }",
    "IssueCertificate name: 'ca' profile: 'client' csr: '0\\0' renews: 'r'",
    "RevokeCertificate name: 'ca' serial: '40:00' reason: REVOCATION_REASON_SUPERSEDED",
    "CreateCrl name: 'ca' validity { seconds: 9 }",
    "ListIssuedCertificates name: 'ca' page_token: '40' only_revoked: true",
    "RollOverAuthority name: 'ca'",
    "FindTokenKeys id: '\\n'",
    "ReadData key { name: 'sign' version: 1 }",
    "KeepSessionKey key { name: 'brief' } name: 'kept'",
    "ProvePossession key { name: 'bls' }",
    "VerifyAggregate signers { key { name: 'bls' } } common_message: 'm' signature: 's'",
    "IssueTimePermit realm { name: 'realm' } identity: 'ada' day: 9",
    "ImportServerSecret realm { name: 'server' algorithm: 'mpin-server-bn254' } shares: 's'",
    "Challenge realm { name: 'realm' } commitment { identity: 'ada' "
    "u: '\\0020123456789abcdef0123456789abcdef' }",
    "Authenticate realm { name: 'realm' } commitment { identity: 'ada' u: 'u' } v: 'v' timestamp: "
    "1",
    "Respond challenge_id: '0123456789abcdef' v: 'v'",
    "SetIdentityState realm: 'realm' identity: 'ada' state: IDENTITY_STATE_LOCKED",
    "ListIdentities realm: 'realm' page_size: 1",
    "ReadAuditLog log: AUDIT_LOG_CHANGES",
    "RestoreKey name: 'back' passphrase: 'p' data: 'MORTISE-BACKUP'",
    "RotateRootKey ",
};
// NOLINTEND(bugprone-suspicious-missing-comma)
// They would end the run's usefulness, stretch a passphrase for a second, or look for a TPM.
constexpr std::string_view kLeftOut[] = {"Seal", "AddProtector", "BeginBackup"};

// Hands requests to a backend, as a transport would.
class Box final : private server::Requester {
 public:
  Box() {
    for (const std::string_view* text = kRequests; !text->empty(); ++text) {
      Insist(Handle(InputOf(*text)) == "OK");
    }
  }

  std::string InputOf(std::string_view text) const {
    const std::string_view name = text.substr(0, text.find(' '));
    const std::unique_ptr<server::Message> request(MethodCalled(name)->request_prototype.New());
    Insist(google::protobuf::TextFormat::ParseFromString(std::string(text.substr(name.size())),
                                                         request.get()));
    return keystore::Concat(name, " ", request->SerializeAsString());
  }

  // Returns "OK" or the failure's reason.
  std::string Handle(std::string_view input) {
    const std::string_view name = input.substr(0, input.find(' '));
    const server::Method* method = MethodCalled(name);
    if (method == nullptr || name == input) return "MALFORMED_REQUEST";
    // Long enough for anything but the search for an RSA key.
    deadline_ = std::chrono::steady_clock::now() + std::chrono::milliseconds(500);
    std::string request(input.substr(name.size() + 1));
    answer_ = {};
    std::future<server::Answer> delivered = answer_.get_future();
    server::Dispatcher::Turn turn(backend_.dispatcher);
    turn.Submit(backend_.dispatcher.Begin(*this, *method), core::AsMutableBytes(request));
    turn.Run();
    const server::Answer answer = delivered.get();
    using Code = absl::StatusCode;
    const Code code = answer.status().code();
    // The store is whole, so only a backup that the request brings can be damaged.
    Insist(code != Code::kDataLoss ||
           keystore::HasReason(answer.status(), keystore::reason::kDamagedBackup));
    Insist(code != Code::kInternal && code != Code::kUnknown);
    if (code != Code::kOk) return keystore::ReasonOf(answer.status());
    // A reply that a client could not read, such as a string that is not UTF-8.
    std::string bytes(answer.size(), '\0');
    answer.EncodeInto(core::AsMutableBytes(bytes));
    const std::unique_ptr<server::Message> reply(method->response_prototype.New());
    Insist(reply->ParseFromString(bytes));
    return "OK";
  }

  // So that the fuzzer need not guess the name of a method that has no line above.
  std::vector<std::string> EmptyRequests() const {
    std::vector<std::string> inputs;
    for (const server::Method& method : backend_.router.methods()) {
      if (!method.streaming && MethodCalled(method.name) != nullptr) {
        inputs.push_back(keystore::Concat(method.name, " "));
      }
    }
    return inputs;
  }

 private:
  const server::Method* MethodCalled(std::string_view name) const {
    if (std::count(std::begin(kLeftOut), std::end(kLeftOut), name) != 0) return nullptr;
    for (const server::Method& method : backend_.router.methods()) {
      if (method.name == name) return &method;
    }
    return nullptr;
  }

  std::shared_ptr<const server::Peer> Identify() override {
    return backend_.dispatcher.Recognise(
        std::make_shared<const server::Principal>(server::Principal{{}, "user:fuzzer", true}));
  }
  State state() const override {
    const bool late = ++polls_ % 64 == 0 && std::chrono::steady_clock::now() > deadline_;
    return late ? State::kPastDeadline : State::kWaiting;
  }
  void Deliver(server::Answer answer) override {
    // Moved out first, since the waiting thread may replace the member before set_value returns.
    std::promise<server::Answer>(std::move(answer_)).set_value(std::move(answer));
  }

  Backend backend_;
  std::promise<server::Answer> answer_;
  std::chrono::steady_clock::time_point deadline_;
  mutable unsigned polls_ = 0;
};

// Inputs change the store, so it is made anew now and then.
Box& CurrentBox() {
  keystore::AllAlgorithms();  // So that the table outlives the box.
  static std::unique_ptr<Box> box;
  static unsigned uses = 0;
  if (uses++ % 2000 == 0) box = std::make_unique<Box>();
  return *box;
}

bool FuzzHandler(std::string_view input) {
  return CurrentBox().Handle(input) != "MALFORMED_REQUEST";
}

std::vector<std::string> HandlerSeeds() {
  std::vector<std::string> seeds = CurrentBox().EmptyRequests();
  for (const std::string_view text : kRequests) {
    if (!text.empty()) seeds.push_back(CurrentBox().InputOf(text));
  }
  return seeds;
}

}  // namespace

const FuzzTarget kHandlers{"handlers", HandlerSeeds, FuzzHandler};

}  // namespace mortise::test
