// What the API's calls and the health service both need from gRPC's asynchronous interface.
#pragma once

#include <grpcpp/completion_queue.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/support/async_stream.h>
#include <grpcpp/support/async_unary_call.h>

#include <atomic>
#include <cstddef>
#include <memory>

namespace mortise::server {

// One service, as bytes in and bytes out. It does what protoc's output for a service does, without
// the time that such output takes to compile.
class RawService final : public grpc::Service {
 public:
  using Kind = grpc::internal::RpcMethod::RpcType;

  // Keeps the pointer, and returns the method's index in this service.
  int Add(const char* path, Kind kind) {
    AddMethod(new grpc::internal::RpcServiceMethod(path, kind, nullptr));
    MarkMethodRaw(size_);
    return size_++;
  }

  using grpc::Service::RequestAsyncBidiStreaming;
  using grpc::Service::RequestAsyncServerStreaming;
  using grpc::Service::RequestAsyncUnary;

 private:
  int size_ = 0;
};

// Where gRPC reports each finished step. The queue must not be shut down while it has users.
struct Completions {
  std::unique_ptr<grpc::ServerCompletionQueue> queue;
  std::atomic<std::size_t> users = 0;
};

}  // namespace mortise::server
