// The yardsticks and the caller for `tools/bench service`, which reads the CPU clocks.
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/server_builder.h>
#include <openssl/evp.h>
#include <sys/stat.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "bench/service/echo.h"
#include "bench/service/timing.h"
#include "client/client.h"
#include "core/host/processor.h"
#include "keystore/services/operations/requests.h"

namespace mortise::bench {
namespace {

constexpr char kUsage[] = R"(usage: mortise-bench-service echo|empty|first SOCKET
       mortise-bench-service bare SECONDS
       mortise-bench-service WAY SOCKET SECONDS USER THREADS AMOUNT

echo   reads a frame and writes one back, on one connection at a time.
empty  answers every gRPC call with nothing, through the gRPC library.
first  says when it is waiting, and then the monotonic time of its first signature.
bare   times a signature without a daemon, as a WAY does: alone, in a group, and OpenSSL's.

A WAY signs with the key bench/0 as the uid USER, on a connection for each thread. It prints the
number of calls and of failures, and the median and p99 wait in microseconds.
client  uses the C++ client, with AMOUNT operations in a batch, or single calls if that is 0.
grpc    uses gRPC, with a message of AMOUNT bytes, or a digest if that is 0.
frames  writes bare frames, with AMOUNT microseconds between calls, and repeats no refused call.
)";

constexpr char kSignPath[] = "/mortise.v1.CryptoService/Sign";

v1::SignRequest SigningRequest() {
  v1::SignRequest request;
  request.mutable_key()->set_name("bench/0");
  request.mutable_digest()->assign(32, 'd');
  return request;
}

class EmptyCall {
 public:
  EmptyCall(grpc::AsyncGenericService& service, grpc::ServerCompletionQueue& queue)
      : service_(service), queue_(queue) {
    service.RequestCall(&context_, &stream_, &queue, &queue, this);
  }

  void Advance(bool ok) {
    if (step_ == 0) new EmptyCall(service_, queue_);
    if (!ok || ++step_ == 3) {
      delete this;
    } else if (step_ == 1) {
      stream_.Read(&request_, this);
    } else {
      const grpc::Slice nothing;
      stream_.WriteAndFinish({&nothing, 1}, {}, grpc::Status::OK, this);
    }
  }

 private:
  grpc::AsyncGenericService& service_;
  grpc::ServerCompletionQueue& queue_;
  grpc::GenericServerContext context_;
  grpc::GenericServerAsyncReaderWriter stream_{&context_};
  grpc::ByteBuffer request_;
  int step_ = 0;
};

int ServeNothing(const std::string& socket) {
  grpc::AsyncGenericService service;
  grpc::ServerBuilder builder;
  builder.AddListeningPort("unix:" + socket, grpc::InsecureServerCredentials());
  builder.RegisterAsyncGenericService(&service);
  const auto queue = builder.AddCompletionQueue();
  const auto server = builder.BuildAndStart();
  new EmptyCall(service, *queue);
  void* tag = nullptr;
  for (bool ok = false; queue->Next(&tag, &ok);) static_cast<EmptyCall*>(tag)->Advance(ok);
  return 0;
}

int ServeEchoes(const std::string& socket) {
  const int listener = FrameSocket::Listen(socket);
  if (listener < 0) return 1;
  // As long as a SignResponse.
  const std::string result = FrameSocket::Frame(FrameSocket::kResult, "", std::string(75, 's'));
  for (;;) {
    FrameSocket caller(accept(listener, nullptr, nullptr));
    if (!caller.Greet()) continue;
    while (caller.Read() && caller.Write(result)) continue;
  }
}

// Makes one call, and says whether it succeeded.
using OneCall = std::function<bool()>;

OneCall ByClient(const std::string& socket, int batch_size) {
  client::Options options;
  options.address = "unix:" + socket;
  const client::Client daemon = client::Client::Create(options).value();
  if (batch_size == 0)
    return [daemon, single = SigningRequest()] { return daemon.Call(single).ok(); };
  v1::BatchRequest batch;
  for (int i = 0; i < batch_size; ++i) *batch.add_operations()->mutable_sign() = SigningRequest();
  return [daemon, batch] {
    const auto reply = daemon.Call(batch);
    return reply.ok() && reply->results().rbegin()->has_sign();
  };
}

OneCall ByGrpc(const std::string& socket, int message_size) {
  using Stub = grpc::TemplatedGenericStub<v1::SignRequest, v1::SignResponse>;
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  const auto stub = std::make_shared<Stub>(
      grpc::CreateCustomChannel("unix:" + socket, grpc::InsecureChannelCredentials(), arguments));
  v1::SignRequest request = SigningRequest();
  if (message_size > 0) request.mutable_message()->resize(message_size);
  return [stub, request, queue = std::make_shared<grpc::CompletionQueue>()] {
    grpc::ClientContext context;
    // Only under a flood may a call hang. A deadline would cost the others a timer.
    if (request.has_message()) {
      context.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(5));
    }
    v1::SignResponse response;
    grpc::Status status;
    const auto call = stub->PrepareUnaryCall(&context, kSignPath, request, queue.get());
    call->StartCall();
    call->Finish(&response, &status, &status);
    void* tag = nullptr;
    bool finished = false;
    return queue->Next(&tag, &finished) && finished && status.ok();
  };
}

OneCall ByFrames(const std::string& socket) {
  const auto server = std::make_shared<FrameSocket>(FrameSocket::Connect(socket));
  const std::string call =
      FrameSocket::Frame(FrameSocket::kCall, kSignPath, SigningRequest().SerializeAsString());
  return [server, call, greeted = server->Greet()] {
    return greeted && server->Write(call) && server->Read();
  };
}

int MakeCalls(const std::string& way, const std::string& socket, double seconds, int threads,
              int amount) {
  std::vector<Waits> waits(std::max(threads, 1));
  std::vector<std::thread> callers;
  callers.reserve(waits.size());
  for (Waits& own : waits) {
    callers.emplace_back([&, own = &own] {
      if (way == "frames")
        return own->Time(seconds, ByFrames(socket), std::chrono::microseconds(amount));
      own->Time(seconds, (way == "grpc" ? ByGrpc : ByClient)(socket, amount));
    });
  }
  Waits all;
  for (std::size_t i = 0; i < callers.size(); ++i) {
    callers[i].join();
    all.Add(waits[i]);
  }
  all.Print();
  return 0;
}

int AwaitFirstSignature(const std::string& socket) {
  std::puts("waiting");
  std::fflush(stdout);
  for (struct stat found{}; stat(socket.c_str(), &found) != 0;) {
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  if (!ByClient(socket, 0)()) return 1;
  const std::chrono::duration<double> now = Clock::now().time_since_epoch();
  std::printf("%.6f\n", now.count());
  return 0;
}

int TimeBareSignatures(double seconds) {
  constexpr std::size_t kGroup = keystore::kMaxGroupSize;
  const auto key = *(*keystore::FindAlgorithm("ecdsa-p256"))->Generate();
  const v1::SignRequest request = SigningRequest();
  std::array<v1::SignResponse, kGroup> responses;
  std::array<keystore::SignLane, kGroup> lanes;
  for (std::size_t i = 0; i < kGroup; ++i) lanes[i] = {key.get(), &request, &responses[i]};

  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> peer_key(
      EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
  const std::unique_ptr<EVP_PKEY_CTX, decltype(&EVP_PKEY_CTX_free)> peer(
      EVP_PKEY_CTX_new(peer_key.get(), nullptr), EVP_PKEY_CTX_free);
  if (EVP_PKEY_sign_init(peer.get()) != 1) return 1;
  const core::ByteView digest = core::AsBytes(request.digest());

  std::array<Waits, 3> waits;
  waits[0].Time(seconds / 3, [&] { return keystore::SignWith(*key, request, responses[0]).ok(); });
  waits[1].Time(seconds / 3, [&] {
    keystore::RunLanes(lanes);
    return lanes.back().answered;
  });
  waits[2].Time(seconds / 3, [&] {
    unsigned char signature[80];
    std::size_t size = sizeof signature;
    return EVP_PKEY_sign(peer.get(), signature, &size, digest.data(), digest.size()) == 1;
  });
  for (double& time : waits[1].microseconds) time /= kGroup;
  for (Waits& each : waits) each.Print();
  return 0;
}

int Main(const std::vector<std::string>& words) {
  const auto is = [&](const char* mode, std::size_t size) {
    return words.size() == size && words[0] == mode;
  };
  if (is("echo", 2)) return ServeEchoes(words[1]);
  if (is("empty", 2)) return ServeNothing(words[1]);
  if (is("first", 2)) return AwaitFirstSignature(words[1]);
  if (is("bare", 2)) return TimeBareSignatures(std::stod(words[1]));
  if (is("client", 6) || is("grpc", 6) || is("frames", 6)) {
    if (!BecomeUser(std::stoi(words[3]))) return 1;
    return MakeCalls(words[0], words[1], std::stod(words[2]), std::stoi(words[4]),
                     std::stoi(words[5]));
  }
  std::fputs(kUsage, stderr);
  return 2;
}

}  // namespace
}  // namespace mortise::bench

int main(int argc, char** argv) {
  if (!mortise::host::SelectKernelsFromEnvironment()) return 2;
  return mortise::bench::Main({argv + 1, argv + argc});
}
