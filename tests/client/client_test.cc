// The library over gRPC against a stand-in daemon, which can fail at moments that the real one
// cannot be made to. tests/e2e tries it against the real one.
#include "client/client.h"

#include <gmock/gmock.h>
#include <grpcpp/grpcpp.h>

#include <atomic>
#include <filesystem>
#include <future>
#include <thread>

#include "mortise/v1/crypto.grpc.pb.h"

namespace mortise::client {
namespace {

using std::chrono::milliseconds;
using testing::HasSubstr;

// Agree does what its key's name says.
class StandIn final : public v1::CryptoService::Service {
 public:
  grpc::Status Agree(grpc::ServerContext* context, const v1::AgreeRequest* request,
                     v1::AgreeResponse* response) override {
    const std::string& behaviour = request->key().name();
    const bool first = ++calls == 1;
    if (behaviour == "sealed") {
      context->AddTrailingMetadata("mortise-reason", "SEALED");
      return {grpc::StatusCode::UNAVAILABLE, "unseal it"};
    }
    if (behaviour == "hang" || (behaviour == "hang-once" && first)) {
      hanging.set_value();
      while (!context->IsCancelled()) std::this_thread::sleep_for(milliseconds(5));
      return grpc::Status::CANCELLED;
    }
    response->set_secret("secret");
    return grpc::Status::OK;
  }

  // Echoes each MAC operation's message.
  grpc::Status Pipeline(
      grpc::ServerContext* context,
      grpc::ServerReaderWriter<v1::PipelineResponse, v1::PipelineRequest>* stream) override {
    for (v1::PipelineRequest request; stream->Read(&request);) {
      if (request.operations().empty()) {
        context->AddTrailingMetadata("mortise-reason", "EMPTY_BATCH");
        return {grpc::StatusCode::INVALID_ARGUMENT, "empty"};
      }
      v1::PipelineResponse response;
      response.add_results()->mutable_mac()->set_mac(request.operations(0).mac().message());
      stream->Write(response);
    }
    return grpc::Status::OK;
  }

  std::atomic<int> calls = 0;
  std::promise<void> hanging;
};

class ClientTest : public testing::Test {
 protected:
  ClientTest() {
    SilenceGrpcLog();
    EXPECT_NE(mkdtemp(folder_.data()), nullptr);
    options_.address = "unix:" + folder_ + "/socket";
    options_.use_grpc = true;
    Start();
  }
  ~ClientTest() override {
    Stop();
    std::filesystem::remove_all(folder_);
  }

  void Start(int earlier_calls = 0) {
    daemon_ = std::make_unique<StandIn>();
    daemon_->calls = earlier_calls;
    grpc::ServerBuilder builder;
    builder.AddListeningPort(options_.address, grpc::InsecureServerCredentials());
    server_ = builder.RegisterService(daemon_.get()).BuildAndStart();
  }
  void Stop() {
    if (server_) server_->Shutdown(std::chrono::system_clock::now());
    server_ = nullptr;
  }

  Client NewClient() const { return Client::Create(options_).value(); }

  static v1::AgreeRequest Request(const std::string& behaviour, const std::string& store_as = "") {
    v1::AgreeRequest request;
    request.mutable_key()->set_name(behaviour);
    request.set_store_as(store_as);
    return request;
  }

  static v1::PipelineRequest Echo(const std::string& message) {
    v1::PipelineRequest request;
    request.add_operations()->mutable_mac()->set_message(message);
    return request;
  }

  // Restarts the daemon under a call that it has received and not answered.
  absl::Status CallAcrossRestart(const v1::AgreeRequest& request) {
    auto call = std::async(std::launch::async, [&] { return NewClient().Call(request).status(); });
    daemon_->hanging.get_future().wait();
    Stop();
    Start(/*earlier_calls=*/1);
    return call.get();
  }

  std::string folder_ = "/tmp/mortise-client-XXXXXX";
  Options options_;
  std::unique_ptr<StandIn> daemon_;
  std::unique_ptr<grpc::Server> server_;
};

TEST_F(ClientTest, PassesOnTheDaemonsErrorWithoutRetrying) {
  const absl::Status status = NewClient().Call(Request("sealed")).status();
  EXPECT_TRUE(absl::IsUnavailable(status));
  EXPECT_EQ(Reason(status), "SEALED");
  EXPECT_EQ(status.message(), "unseal it");
  EXPECT_EQ(daemon_->calls, 1);
}

TEST_F(ClientTest, AnyCallWorksAfterARestartWhileIdle) {
  options_.reconnect_timeout = absl::ZeroDuration();
  const Client client = NewClient();
  for (const char* store_as : {"", "", "derived", "derived"}) {
    EXPECT_EQ(client.Call(Request("ok", store_as)).status(), absl::OkStatus());
    EXPECT_EQ(daemon_->calls, 1);
    Stop();
    Start();
  }
}

TEST_F(ClientTest, WaitsForADaemonThatIsNotUpYet) {
  Stop();
  auto call = std::async(std::launch::async, [&] { return NewClient().Agree("ok", "peer"); });
  EXPECT_EQ(call.wait_for(milliseconds(50)), std::future_status::timeout);
  Start();
  EXPECT_EQ(call.get().value(), "secret");
}

TEST_F(ClientTest, RepeatsAnInterruptedCallThatChangesNothing) {
  EXPECT_EQ(CallAcrossRestart(Request("hang-once")), absl::OkStatus());
  EXPECT_EQ(daemon_->calls, 2);
}

TEST_F(ClientTest, NeverRepeatsAnInterruptedChange) {
  EXPECT_EQ(Reason(CallAcrossRestart(Request("hang-once", "derived"))), kOutcomeUnknown);
  EXPECT_EQ(daemon_->calls, 1);
}

TEST(RpcTest, ABatchIsRepeatableOnlyIfEachOperationIs) {
  v1::BatchRequest batch;
  batch.add_operations()->mutable_sign();
  v1::AgreeRequest& agree = *batch.add_operations()->mutable_agree();
  EXPECT_TRUE(Rpc<v1::BatchRequest>::Describe(batch).repeatable);
  agree.set_store_as("derived");
  EXPECT_FALSE(Rpc<v1::BatchRequest>::Describe(batch).repeatable);
}

TEST_F(ClientTest, GivesUpAtTheDeadlineAndCarriesOn) {
  const Client client = NewClient();
  const absl::Status status = client.Call(Request("hang"), absl::Milliseconds(100)).status();
  EXPECT_TRUE(absl::IsDeadlineExceeded(status));
  EXPECT_THAT(std::string(status.message()), HasSubstr("within 100ms"));
  EXPECT_TRUE(client.Call(Request("ok")).ok());
}

TEST_F(ClientTest, SaysWhereItFoundNoDaemon) {
  Stop();
  options_.reconnect_timeout = absl::Milliseconds(20);
  const absl::Status status = NewClient().CheckHealth();
  EXPECT_EQ(Reason(status), kNoDaemon);
  EXPECT_THAT(std::string(status.message()), HasSubstr(options_.address));
}

TEST_F(ClientTest, ReachesASocketByAPathTooLongForItsAddress) {
  const std::string link = folder_ + "/a %41?" + std::string(200, 'x');
  std::filesystem::create_directory_symlink(folder_, link);
  options_.address = "unix:" + link + "/socket";
  EXPECT_EQ(NewClient().Call(Request("ok")).status(), absl::OkStatus());
}

TEST_F(ClientTest, RefusesMalformedAddressesAndTcpWithoutTls) {
  for (const char* address : {"", "unix:", "/run/m.sock", "localhost", "localhost:0",
                              "https://localhost:1", "localhost:8443"}) {
    options_.address = address;
    EXPECT_TRUE(absl::IsInvalidArgument(Client::Create(options_).status())) << address;
  }
}

TEST_F(ClientTest, PipelineAnswersInOrderHoweverFarAheadTheSenderIs) {
  const std::unique_ptr<Pipeline> pipeline = NewClient().OpenPipeline().value();
  const auto message = [](int i) { return std::string(1 << 20, static_cast<char>(i)); };
  for (int i = 0; i < 40; ++i) ASSERT_EQ(pipeline->Send(Echo(message(i))), absl::OkStatus());
  for (int i = 0; i < 40; ++i) {
    ASSERT_TRUE(pipeline->Receive().value().results(0).mac().mac() == message(i)) << i;
  }
  EXPECT_TRUE(absl::IsFailedPrecondition(pipeline->Receive().status()));
}

TEST_F(ClientTest, PipelineDeliversEarlierAnswersAndThenItsError) {
  const std::unique_ptr<Pipeline> pipeline = NewClient().OpenPipeline().value();
  ASSERT_TRUE(pipeline->Send(Echo("first")).ok());
  pipeline->Send({}).IgnoreError();  // The refusal may arrive before the write has ended.
  EXPECT_EQ(pipeline->Receive().value().results(0).mac().mac(), "first");
  EXPECT_EQ(Reason(pipeline->Receive().status()), "EMPTY_BATCH");
  EXPECT_EQ(Reason(pipeline->Send(Echo("late"))), "EMPTY_BATCH");
}

TEST_F(ClientTest, PipelineBreaksAtARestartAndANewOneWorks) {
  const Client client = NewClient();
  const std::unique_ptr<Pipeline> old = client.OpenPipeline().value();
  Stop();
  Start();
  old->Send(Echo("lost")).IgnoreError();  // It may or may not notice yet.
  EXPECT_EQ(Reason(old->Receive().status()), kConnectionFailed);

  const std::unique_ptr<Pipeline> fresh = client.OpenPipeline().value();
  ASSERT_TRUE(fresh->Send(Echo("again")).ok());
  EXPECT_EQ(fresh->Receive().value().results(0).mac().mac(), "again");
}

}  // namespace
}  // namespace mortise::client
