// The yardsticks and the caller for `tools/bench service`, which reads the CPU clocks.
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/server_builder.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <thread>
#include <vector>

#include "client/client.h"
#include "core/host/processor.h"
#include "keystore/services/operations/requests.h"

namespace mortise {
namespace {

constexpr char kUsage[] = R"(usage: mortise-bench-service empty SOCKET
       mortise-bench-service call SOCKET CALLS BATCH
       mortise-bench-service first SOCKET
       mortise-bench-service bare

empty  answers every call with nothing, from a completion queue as the daemon does.
call   signs with the key bench/0, in single calls if BATCH is 0.
first  says when it is waiting, and then the monotonic time of its first signature.
bare   prints the microseconds of that signature without a daemon: alone, and in a group.
)";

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
  std::vector<std::thread> threads(std::thread::hardware_concurrency());
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      void* tag = nullptr;
      for (bool ok = false; queue->Next(&tag, &ok);) static_cast<EmptyCall*>(tag)->Advance(ok);
    });
  }
  for (std::thread& thread : threads) thread.join();
  return 0;
}

int MakeCalls(const std::string& socket, int calls, int batch_size) {
  client::Options options;
  options.address = "unix:" + socket;
  const absl::StatusOr<client::Client> daemon = client::Client::Create(options);
  if (!daemon.ok()) return 1;
  const v1::SignRequest single = SigningRequest();
  v1::BatchRequest batch;
  for (int i = 0; i < batch_size; ++i) *batch.add_operations()->mutable_sign() = single;
  for (int i = 0; i < calls; ++i) {
    if (batch_size == 0) {
      if (!daemon->Call(single).ok()) return 1;
    } else if (const auto reply = daemon->Call(batch);
               !reply.ok() || !reply->results(0).has_sign()) {
      return 1;
    }
  }
  return 0;
}

int AwaitFirstSignature(const std::string& socket) {
  std::puts("waiting");
  std::fflush(stdout);
  for (struct stat found{}; stat(socket.c_str(), &found) != 0;) {
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  const int outcome = MakeCalls(socket, 1, 0);
  const std::chrono::duration<double> now = std::chrono::steady_clock::now().time_since_epoch();
  std::printf("%.6f\n", now.count());
  return outcome;
}

template <class Work>
double LeastMicroseconds(int times, Work work) {
  std::chrono::duration<double, std::micro> least = std::chrono::hours(1);
  for (int turn = 0; turn < 5; ++turn) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < times; ++i) work();
    least = std::min<decltype(least)>(least, std::chrono::steady_clock::now() - start);
  }
  return least.count() / times;
}

int TimeBareSignatures() {
  constexpr std::size_t kGroup = keystore::kMaxGroupSize;
  const auto key = *(*keystore::FindAlgorithm("ecdsa-p256"))->Generate();
  const v1::SignRequest request = SigningRequest();
  std::array<v1::SignResponse, kGroup> responses;
  std::array<keystore::GroupMember<v1::SignRequest, v1::SignResponse>, kGroup> group;
  for (std::size_t i = 0; i < kGroup; ++i) group[i] = {&request, &responses[i]};
  std::printf("%f %f\n",
              LeastMicroseconds(
                  2000, [&] { keystore::SignWith(*key, request, responses[0]).IgnoreError(); }),
              LeastMicroseconds(200, [&] { keystore::SignGroupWith(*key, group); }) / kGroup);
  return 0;
}

int Main(const std::vector<std::string>& words) {
  const auto is = [&](const char* mode, std::size_t size) {
    return words.size() == size && words[0] == mode;
  };
  if (is("empty", 2)) return ServeNothing(words[1]);
  if (is("call", 4)) return MakeCalls(words[1], std::stoi(words[2]), std::stoi(words[3]));
  if (is("first", 2)) return AwaitFirstSignature(words[1]);
  if (is("bare", 1)) return TimeBareSignatures();
  std::fputs(kUsage, stderr);
  return 2;
}

}  // namespace
}  // namespace mortise

int main(int argc, char** argv) {
  if (!mortise::host::SelectKernelsFromEnvironment()) return 2;
  return mortise::Main({argv + 1, argv + argc});
}
