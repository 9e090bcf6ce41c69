#include "server/transport/grpc/health.h"

#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/server_context.h>

#include <optional>

#include "server/base/counted.h"
#include "server/transport/grpc/health.pb.h"
#include "server/transport/grpc/readers.h"

namespace mortise::server {
namespace {

using Request = grpc::health::v1::HealthCheckRequest;
using Response = grpc::health::v1::HealthCheckResponse;

Response Answer(bool known, bool serving) {
  Response response;
  response.set_status(serving ? Response::SERVING : Response::NOT_SERVING);
  if (!known) response.set_status(Response::SERVICE_UNKNOWN);
  return response;
}

}  // namespace

// Deletes itself.
class Health::Check final : public Event {
 public:
  explicit Check(Health& health) : health_(health) {
    grpc::ServerCompletionQueue* queue = health.completions_.queue.get();
    health.service_.RequestAsyncUnary(health.check_index_, &context_, &request_, &writer_, queue,
                                      queue, this);
  }

  void Complete(bool ok) override {
    if (!ok || std::exchange(answered_, true)) {
      delete this;
      return;
    }
    new Check(health_);
    if (health_.Knows(request_.service())) {
      writer_.Finish(Answer(true, health_.serving()), grpc::Status::OK, this);
    } else {
      writer_.FinishWithError({grpc::StatusCode::NOT_FOUND, "there is no such service"}, this);
    }
  }

 private:
  Health& health_;
  const Counted queue_user_{health_.completions_.users};
  grpc::ServerContext context_;
  Request request_;
  grpc::ServerAsyncResponseWriter<Response> writer_{&context_};
  bool answered_ = false;
};

// Lasts until the client leaves or the daemon stops, and deletes itself.
class Health::Watch final : public Event {
 public:
  explicit Watch(Health& health) : health_(health) {
    grpc::ServerCompletionQueue* queue = health.completions_.queue.get();
    context_.AsyncNotifyWhenDone(&closing_);
    health.service_.RequestAsyncServerStreaming(health.watch_index_, &context_, &request_, &writer_,
                                                queue, queue, this);
  }

  // The call has arrived, or a write has ended.
  void Complete(bool ok) override {
    const std::lock_guard lock(health_.mutex_);
    pending_ = false;
    if (!std::exchange(arrived_, true)) {
      closed_ |= !ok;  // No call came, so no word of its closing will.
      if (ok) new Watch(health_);
      health_.watches_.insert(this);
    }
    Advance();
  }

  // Needs the mutex.
  void Advance() {
    if (pending_) return;
    if (closed_) {
      health_.watches_.erase(this);
      delete this;
    } else if (const bool serving = health_.serving(); told_ != serving) {
      told_ = serving;
      pending_ = true;
      writer_.Write(Answer(health_.Knows(request_.service()), serving), this);
    }
  }

 private:
  struct Closing final : Event {
    explicit Closing(Watch& watch) : owner(watch) {}
    void Complete(bool /*ok*/) override {
      const std::lock_guard lock(owner.health_.mutex_);
      owner.closed_ = true;
      owner.Advance();
    }
    Watch& owner;
  };

  Health& health_;
  const Counted queue_user_{health_.completions_.users};
  grpc::ServerContext context_;
  Request request_;
  grpc::ServerAsyncWriter<Response> writer_{&context_};
  Closing closing_{*this};
  bool arrived_ = false;
  bool pending_ = true;  // This object is on the queue.
  bool closed_ = false;
  std::optional<bool> told_;
};

Health::Health(const std::map<std::string, RawService>& services, Completions& completions)
    : services_(services),
      completions_(completions),
      check_index_(service_.Add("/grpc.health.v1.Health/Check", RawService::Kind::NORMAL_RPC)),
      watch_index_(
          service_.Add("/grpc.health.v1.Health/Watch", RawService::Kind::SERVER_STREAMING)) {}

void Health::AwaitCalls() {
  new Check(*this);
  new Watch(*this);
}

void Health::SetSealed(bool sealed) { Set(sealed_, sealed); }

void Health::SetStale(bool stale) { Set(stale_, stale); }

void Health::SetStopping() { Set(stopping_, true); }

void Health::Set(std::atomic<bool>& state, bool value) {
  const std::lock_guard lock(mutex_);
  state = value;
  // Advance erases none of these: a closed watch stays here only while it is pending.
  for (Watch* watch : watches_) watch->Advance();
}

bool Health::Knows(const std::string& service) const {
  return service.empty() || services_.count(service) != 0;
}

}  // namespace mortise::server
