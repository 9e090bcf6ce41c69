#include "server/transport/grpc/exchange.h"

#include <grpc/grpc_security_constants.h>
#include <grpcpp/server_context.h>

#include <charconv>

#include "server/base/log.h"
#include "server/dispatch/call.h"
#include "server/transport/admission.h"
#include "server/transport/grpc/buffers.h"

namespace mortise::server {
namespace {

// One gRPC call: a single Call, or a stream of them. It has one step pending at a time, on the
// queue or in a queue, so its members need no lock. It deletes itself.
class Exchange : private CallSource {
 public:
  virtual ~Exchange() = default;

 protected:
  using Step = void (Exchange::*)(bool ok);

  Exchange(GrpcShared& shared, const Route& route) : shared_(shared), route_(route) {
    context_.AsyncNotifyWhenDone(static_cast<Event*>(&closed_));
  }

  // The tag that makes `step` the next one.
  template <class Derived>
  void* Then(void (Derived::*step)(bool ok)) {
    next_.step = static_cast<Step>(step);
    return static_cast<Event*>(&next_);
  }

  void OnArrival(bool ok) {
    if (!ok) {  // The server has shut down. There is no call, and so no word of its closing.
      delete this;
      return;
    }
    AwaitAnother();
    Start();
  }

  void BeginCall() {
    in_flight_.emplace(shared_.calls_in_flight);
    call_ = std::make_unique<Call>(shared_.parts.environment, route_.method,
                                   static_cast<CallSource&>(*this));
  }

  // Runs the request in its queue, and ends in Reply or Fail.
  void Dispatch() {
    if (shared_.draining) return Conclude(Stopping());
    request_size_ = request_.Length();
    const absl::Status decoded = DecodeAndWipe(request_, *call_);
    if (!decoded.ok()) return Conclude(decoded);
    call_->queue() == Queue::kFast ? RunHere() : Enqueue();
  }

  void Enqueue() {
    const Queue queue = call_->queue();
    if (shared_.parts.queues[queue].Submit(request_size_, [this] { RunHere(); })) return;
    Conclude(Error(reason::kOverloaded, "too many calls wait in the ", NameOf(queue),
                   " queue: try again later, or raise limits.queued_calls"));
  }

  void RunHere() {
    const Queue here = call_->queue();
    const absl::Status outcome = call_->Run();
    call_->queue() == here ? Conclude(outcome) : Enqueue();
  }

  void Conclude(const absl::Status& outcome) {
    WipeRequest(request_);  // If it was refused before it was decoded.
    call_->Record(outcome);
    if (outcome.ok()) return Reply(EncodeResponse(call_->response()));
    // Clients refuse trailers of over 8 KiB, and would report that instead.
    constexpr std::size_t kMaxMessageSize = 2048;
    context_.AddTrailingMetadata("mortise-reason", keystore::ReasonOf(outcome));
    Fail({static_cast<grpc::StatusCode>(outcome.code()),
          Printable(MessageOf(outcome)).substr(0, kMaxMessageSize)});
  }

  void EndCall() {
    call_.reset();
    in_flight_.reset();
  }

  void OnFinished(bool /*ok*/) {
    EndCall();
    Release();
  }

  GrpcShared& shared_;
  const Counted queue_user_{shared_.queue_users};
  const Route& route_;
  grpc::ServerContext context_;
  grpc::ByteBuffer request_;
  std::unique_ptr<Call> call_;

 private:
  struct Next final : Event {
    explicit Next(Exchange& exchange) : owner(exchange) {}
    void Complete(bool ok) override { (owner.*step)(ok); }
    Exchange& owner;
    Step step = nullptr;
  };

  // Comes when the call has ended, which is before its last step if the client has gone.
  struct Closed final : Event {
    explicit Closed(Exchange& exchange) : owner(exchange) {}
    void Complete(bool /*ok*/) override {
      happened = true;
      owner.Release();
    }
    Exchange& owner;
    std::atomic<bool> happened = false;
  };

  virtual void AwaitAnother() = 0;
  virtual void Start() = 0;
  virtual void Reply(const grpc::ByteBuffer& response) = 0;
  virtual void Fail(const grpc::Status& status) = 0;

  static absl::Status Stopping() {
    return Error(reason::kStopping, "the daemon is stopping: try again once it is back");
  }

  void Release() {
    if (--holders_ == 0) delete this;
  }

  absl::StatusOr<std::shared_ptr<const Principal>> Identify() override {
    const Admission& admission = shared_.parts.admission;
    const std::string peer = context_.peer();
    if (admission.tls() == nullptr || peer.rfind("fd:", 0) == 0) {
      int number = -1;
      if (peer.rfind("fd:", 0) == 0) std::from_chars(&peer[3], peer.data() + peer.size(), number);
      return admission.IdentifyLocal(number);
    }
    const std::shared_ptr<const grpc::AuthContext> tls = context_.auth_context();
    const auto property = [&](const char* name) {
      const std::vector<grpc::string_ref> values = tls->FindPropertyValues(name);
      return values.empty() ? "" : std::string_view(values[0].data(), values[0].size());
    };
    return admission.tls()->Get()->Identify(property(GRPC_X509_PEM_CERT_PROPERTY_NAME),
                                            property(GRPC_X509_PEM_CERT_CHAIN_PROPERTY_NAME));
  }

  // gRPC closes a call at its deadline, so this needs no clock until then.
  absl::Status CheckWaiting() const override {
    if (shared_.abandoning) return Stopping();
    if (!closed_.happened) return absl::OkStatus();
    // The client's timer runs a little ahead of the deadline that it sent.
    if (context_.deadline() - std::chrono::milliseconds(20) < std::chrono::system_clock::now()) {
      return Error(reason::kDeadlineExceeded, "the call's deadline has passed");
    }
    return Error(keystore::reason::kCancelled, "the caller has gone");
  }

  std::optional<Counted> in_flight_;
  std::size_t request_size_ = 0;
  Next next_{*this};
  Closed closed_{*this};
  std::atomic<int> holders_ = 2;  // The chain of steps, and closed_.
};

class SingleExchange final : public Exchange {
 public:
  SingleExchange(GrpcShared& shared, const Route& route) : Exchange(shared, route) {}

  void Await() {
    route_.service.RequestAsyncUnary(route_.index, &context_, &request_, &writer_,
                                     shared_.queue.get(), shared_.queue.get(),
                                     Then(&SingleExchange::OnArrival));
  }

 private:
  void AwaitAnother() override { (new SingleExchange(shared_, route_))->Await(); }

  void Start() override {
    BeginCall();
    const absl::Status admitted = call_->Admit();
    admitted.ok() ? Dispatch() : Conclude(admitted);
  }

  void Reply(const grpc::ByteBuffer& response) override {
    writer_.Finish(response, grpc::Status::OK, Then(&SingleExchange::OnFinished));
  }

  void Fail(const grpc::Status& status) override {
    writer_.FinishWithError(status, Then(&SingleExchange::OnFinished));
  }

  grpc::ServerAsyncResponseWriter<grpc::ByteBuffer> writer_{&context_};
};

// Reads the next request only once the last is answered, which keeps them in order, and lets flow
// control hold back a client that does not read.
class StreamExchange final : public Exchange {
 public:
  StreamExchange(GrpcShared& shared, const Route& route) : Exchange(shared, route) {}

  void Await() {
    route_.service.RequestAsyncBidiStreaming(route_.index, &context_, &stream_, shared_.queue.get(),
                                             shared_.queue.get(), Then(&StreamExchange::OnArrival));
  }

 private:
  void AwaitAnother() override { (new StreamExchange(shared_, route_))->Await(); }

  void Start() override {
    BeginCall();
    if (const absl::Status admitted = call_->Admit(); !admitted.ok()) return Conclude(admitted);
    open_.emplace(shared_.open_streams);
    if (shared_.open_streams > shared_.parts.limits.streams) {
      return Conclude(Error(reason::kOverloaded,
                            "too many streams are open: close one, or raise limits.streams"));
    }
    ReadNext(true);
  }

  void ReadNext(bool connected) {
    EndCall();
    if (!connected) return OnFinished(false);
    stream_.Read(&request_, Then(&StreamExchange::OnRead));
  }

  void OnRead(bool ok) {
    if (!ok) return stream_.Finish(grpc::Status::OK, Then(&StreamExchange::OnFinished));
    BeginCall();
    // If a reload has shut the caller out, each operation says so, and the stream stays open.
    call_->Admit().IgnoreError();
    Dispatch();
  }

  void Reply(const grpc::ByteBuffer& response) override {
    stream_.Write(response, Then(&StreamExchange::ReadNext));
  }

  void Fail(const grpc::Status& status) override {
    stream_.Finish(status, Then(&StreamExchange::OnFinished));
  }

  grpc::ServerAsyncReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer> stream_{&context_};
  std::optional<Counted> open_;
};

}  // namespace

int RawService::Add(const char* path, Kind kind) {
  AddMethod(new grpc::internal::RpcServiceMethod(path, kind, nullptr));
  MarkMethodRaw(size_);
  return size_++;
}

GrpcShared::GrpcShared(const Transport::Parts& given) : parts(given) {
  for (const Method& method : parts.router.methods()) {
    RawService& service = services[method.service];
    const auto kind =
        method.streaming ? RawService::Kind::BIDI_STREAMING : RawService::Kind::NORMAL_RPC;
    routes.push_back({method, service, service.Add(method.path.c_str(), kind)});
  }
}

void AwaitCalls(GrpcShared& shared) {
  for (const Route& route : shared.routes) {
    if (route.method.streaming) {
      (new StreamExchange(shared, route))->Await();
    } else {
      (new SingleExchange(shared, route))->Await();
    }
  }
}

}  // namespace mortise::server
