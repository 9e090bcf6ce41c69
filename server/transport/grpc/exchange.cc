#include "server/transport/grpc/exchange.h"

#include <grpc/grpc_security_constants.h>
#include <grpcpp/server_context.h>

#include <charconv>

#include "server/base/log.h"
#include "server/dispatch/call.h"
#include "server/transport/gate.h"
#include "server/transport/grpc/buffers.h"

namespace mortise::server {
namespace {

// One gRPC call: a single Call, or a stream of them. It has one step pending at a time, on the
// queue or in a lane, so its members need no lock. It deletes itself.
class Exchange : private Carrier {
 public:
  virtual ~Exchange() = default;

 protected:
  using Step = void (Exchange::*)(bool ok);

  Exchange(Switchboard& board, const Route& route) : board_(board), route_(route) {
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
    in_flight_.emplace(board_.calls_in_flight);
    call_ = std::make_unique<Call>(board_.parts.environment, route_.method,
                                   static_cast<Carrier&>(*this));
  }

  // Runs the request in its lane, and ends in Reply or Fail.
  void Dispatch() {
    if (board_.draining) return Conclude(Stopping());
    request_size_ = request_.Length();
    const absl::Status decoded = DecodeAndWipe(request_, *call_);
    if (!decoded.ok()) return Conclude(decoded);
    call_->lane() == Lane::kFast ? RunHere() : Enqueue();
  }

  void Enqueue() {
    const Lane lane = call_->lane();
    if (board_.parts.lanes[lane].Submit(request_size_, [this] { RunHere(); })) return;
    Conclude(Error(reason::kOverloaded, "too many calls wait in the ", NameOf(lane),
                   " lane: try again later, or raise limits.queued_calls"));
  }

  void RunHere() {
    const Lane here = call_->lane();
    const absl::Status outcome = call_->Run();
    call_->lane() == here ? Conclude(outcome) : Enqueue();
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

  Switchboard& board_;
  const Counted queue_user_{board_.queue_users};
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
    const Gate& gate = board_.parts.gate;
    const std::string peer = context_.peer();
    if (gate.tls() == nullptr || peer.rfind("fd:", 0) == 0) {
      int number = -1;
      if (peer.rfind("fd:", 0) == 0) std::from_chars(&peer[3], peer.data() + peer.size(), number);
      return gate.IdentifyLocal(number);
    }
    const std::shared_ptr<const grpc::AuthContext> tls = context_.auth_context();
    const auto property = [&](const char* name) {
      const std::vector<grpc::string_ref> values = tls->FindPropertyValues(name);
      return values.empty() ? "" : std::string_view(values[0].data(), values[0].size());
    };
    return gate.tls()->Get()->Identify(property(GRPC_X509_PEM_CERT_PROPERTY_NAME),
                                       property(GRPC_X509_PEM_CERT_CHAIN_PROPERTY_NAME));
  }

  // gRPC closes a call at its deadline, so this needs no clock until then.
  absl::Status CheckWaiting() const override {
    if (board_.abandoning) return Stopping();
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
  SingleExchange(Switchboard& board, const Route& route) : Exchange(board, route) {}

  void Await() {
    route_.service.RequestAsyncUnary(route_.index, &context_, &request_, &writer_,
                                     board_.queue.get(), board_.queue.get(),
                                     Then(&SingleExchange::OnArrival));
  }

 private:
  void AwaitAnother() override { (new SingleExchange(board_, route_))->Await(); }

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
  StreamExchange(Switchboard& board, const Route& route) : Exchange(board, route) {}

  void Await() {
    route_.service.RequestAsyncBidiStreaming(route_.index, &context_, &stream_, board_.queue.get(),
                                             board_.queue.get(), Then(&StreamExchange::OnArrival));
  }

 private:
  void AwaitAnother() override { (new StreamExchange(board_, route_))->Await(); }

  void Start() override {
    BeginCall();
    if (const absl::Status admitted = call_->Admit(); !admitted.ok()) return Conclude(admitted);
    open_.emplace(board_.open_streams);
    if (board_.open_streams > board_.parts.limits.streams) {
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

Switchboard::Switchboard(const Transport::Parts& given) : parts(given) {
  for (const Method& method : parts.router.methods()) {
    RawService& service = services[method.service];
    const auto kind =
        method.streaming ? RawService::Kind::BIDI_STREAMING : RawService::Kind::NORMAL_RPC;
    routes.push_back({method, service, service.Add(method.path.c_str(), kind)});
  }
}

void AwaitCalls(Switchboard& board) {
  for (const Route& route : board.routes) {
    if (route.method.streaming) {
      (new StreamExchange(board, route))->Await();
    } else {
      (new SingleExchange(board, route))->Await();
    }
  }
}

}  // namespace mortise::server
