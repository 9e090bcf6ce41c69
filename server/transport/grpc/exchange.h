// The life of each gRPC call, on the asynchronous API: a fixed number of threads serve any number
// of calls and streams, and a fast call is answered by the thread that read it.
#pragma once

#include <grpcpp/completion_queue.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/support/async_stream.h>
#include <grpcpp/support/async_unary_call.h>

#include <atomic>
#include <cstddef>
#include <map>
#include <vector>

#include "server/dispatch/router.h"
#include "server/transport/grpc/readers.h"
#include "server/transport/grpc/transport.h"

namespace mortise::server {

// One service, as bytes in and bytes out. It does what protoc's output for a service does, without
// the time that such output takes to compile.
class RawService final : public grpc::Service {
 public:
  using Kind = grpc::internal::RpcMethod::RpcType;

  // Keeps the pointer, and returns the method's index in this service.
  int Add(const char* path, Kind kind);

  using grpc::Service::RequestAsyncBidiStreaming;
  using grpc::Service::RequestAsyncServerStreaming;
  using grpc::Service::RequestAsyncUnary;

 private:
  int size_ = 0;
};

// Where gRPC has one of the router's methods.
struct Route {
  const Method& method;
  RawService& service;
  int index;
};

// What all exchanges share.
struct GrpcShared {
  explicit GrpcShared(const Transport::Parts& given);

  const Transport::Parts parts;
  std::map<std::string, RawService> services;
  std::vector<Route> routes;
  std::unique_ptr<grpc::ServerCompletionQueue> queue;

  std::atomic<std::size_t> queue_users = 0;
  std::atomic<std::size_t> calls_in_flight = 0;  // Until gRPC has written the answer.
  std::atomic<std::size_t> open_streams = 0;
  std::atomic<bool> draining = false;    // New calls are refused.
  std::atomic<bool> abandoning = false;  // Those in flight give up.
};

// Counts one for as long as it lives.
class Counted {
 public:
  explicit Counted(std::atomic<std::size_t>& count) : count_(count) { ++count_; }
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;
  ~Counted() { --count_; }

 private:
  std::atomic<std::size_t>& count_;
};

// Asks gRPC for the first call of each method. Each call that arrives asks for the next.
void AwaitCalls(GrpcShared& shared);

}  // namespace mortise::server
