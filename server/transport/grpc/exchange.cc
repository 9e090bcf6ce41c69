#include "server/transport/grpc/exchange.h"

#include <grpc/grpc_security_constants.h>
#include <grpcpp/server_context.h>

#include <charconv>
#include <optional>

#include "server/dispatch/dispatcher.h"
#include "server/transport/admission.h"
#include "server/transport/grpc/buffers.h"
#include "server/transport/grpc/readers.h"

namespace mortise::server {

// One gRPC call: a single request, or a stream of them. It waits for one thing at a time, from gRPC
// or from the dispatcher, so its members need no lock. It deletes itself, and another thread may do
// so as soon as the next step has been handed to either.
class ApiServices::Exchange : public Requester {
 public:
  virtual ~Exchange() = default;

 protected:
  using Step = void (Exchange::*)(bool ok);

  Exchange(ApiServices& api, const Route& route) : api_(api), route_(route) {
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

  void Deliver(Answer given) final {
    const Answer& answer = answer_.emplace(std::move(given));
    if (answer.ok()) return Reply(EncodeResponse(answer));
    context_.AddTrailingMetadata("mortise-reason", answer.reason());
    Fail({static_cast<grpc::StatusCode>(answer.code()), answer.message()});
  }

  void OnFinished(bool /*ok*/) {
    answer_.reset();
    Release();
  }

  ApiServices& api_;
  const Counted queue_user_{api_.completions_.users};
  const Route& route_;
  grpc::ServerContext context_;
  grpc::ByteBuffer request_;
  std::optional<Answer> answer_;  // Until gRPC has written it.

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

  void Release() {
    if (--holders_ == 0) delete this;
  }

  absl::StatusOr<std::shared_ptr<const Principal>> Identify() final {
    const Admission& admission = api_.admission_;
    const std::string peer = context_.peer();
    const bool is_local = peer.rfind("fd:", 0) == 0;
    if (is_local || admission.tls() == nullptr) {
      int number = -1;
      if (is_local) std::from_chars(&peer[3], peer.data() + peer.size(), number);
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
  State state() const final {
    if (!closed_.happened) return State::kWaiting;
    // The client's timer runs a little ahead of the deadline that it sent.
    const auto given_up = context_.deadline() - std::chrono::milliseconds(20);
    return given_up < std::chrono::system_clock::now() ? State::kPastDeadline : State::kGone;
  }

  Next next_{*this};
  Closed closed_{*this};
  std::atomic<int> holders_ = 2;  // The chain of steps, and closed_.
};

class ApiServices::SingleExchange final : public Exchange {
 public:
  SingleExchange(ApiServices& api, const Route& route) : Exchange(api, route) {}

  void Await() {
    grpc::ServerCompletionQueue* queue = api_.completions_.queue.get();
    route_.service.RequestAsyncUnary(route_.index, &context_, &request_, &writer_, queue, queue,
                                     Then(&SingleExchange::OnArrival));
  }

 private:
  void AwaitAnother() override { (new SingleExchange(api_, route_))->Await(); }

  void Start() override {
    const ReceivedRequest request(request_);
    api_.dispatcher_.Submit(*this, route_.method, request.bytes());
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
class ApiServices::StreamExchange final : public Exchange {
 public:
  StreamExchange(ApiServices& api, const Route& route) : Exchange(api, route) {}

  void Await() {
    grpc::ServerCompletionQueue* queue = api_.completions_.queue.get();
    route_.service.RequestAsyncBidiStreaming(route_.index, &context_, &wire_, queue, queue,
                                             Then(&StreamExchange::OnArrival));
  }

 private:
  void AwaitAnother() override { (new StreamExchange(api_, route_))->Await(); }

  void Start() override {
    auto opened = api_.dispatcher_.OpenStream(*this, route_.method);
    if (Answer* refusal = std::get_if<Answer>(&opened)) return Deliver(std::move(*refusal));
    stream_.emplace(std::get<Dispatcher::Stream>(std::move(opened)));
    ReadNext(true);
  }

  void ReadNext(bool connected) {
    if (!connected) return OnFinished(false);
    answer_.reset();
    wire_.Read(&request_, Then(&StreamExchange::OnRead));
  }

  void OnRead(bool ok) {
    if (!ok) return wire_.Finish(grpc::Status::OK, Then(&StreamExchange::OnFinished));
    const ReceivedRequest request(request_);
    api_.dispatcher_.Submit(*stream_, request.bytes());
  }

  void Reply(const grpc::ByteBuffer& response) override {
    wire_.Write(response, Then(&StreamExchange::ReadNext));
  }

  void Fail(const grpc::Status& status) override {
    wire_.Finish(status, Then(&StreamExchange::OnFinished));
  }

  grpc::ServerAsyncReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer> wire_{&context_};
  std::optional<Dispatcher::Stream> stream_;
};

ApiServices::ApiServices(Dispatcher& dispatcher, const Admission& admission,
                         Completions& completions)
    : dispatcher_(dispatcher), admission_(admission), completions_(completions) {
  for (const Method& method : dispatcher.router().methods()) {
    RawService& service = services_[method.service];
    const auto kind =
        method.streaming ? RawService::Kind::BIDI_STREAMING : RawService::Kind::NORMAL_RPC;
    routes_.push_back({method, service, service.Add(method.path.c_str(), kind)});
  }
}

void ApiServices::AwaitCalls() {
  for (const Route& route : routes_) {
    if (route.method.streaming) {
      (new StreamExchange(*this, route))->Await();
    } else {
      (new SingleExchange(*this, route))->Await();
    }
  }
}

}  // namespace mortise::server
