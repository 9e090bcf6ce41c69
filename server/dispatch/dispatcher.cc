#include "server/dispatch/dispatcher.h"

#include <thread>
#include <utility>

#include "core/ct/secret.h"
#include "keystore/algorithms/algorithm.h"
#include "server/base/reasons.h"

namespace mortise::server {
namespace {

Answer Conclude(std::unique_ptr<Call> call, absl::Status outcome) {
  call->Record(outcome);
  return {std::move(call), std::move(outcome)};
}

// The requester may be destroyed from within Deliver, so nothing can follow this.
void ConcludeAndDeliver(std::unique_ptr<Call> call, absl::Status outcome) {
  Requester& requester = call->requester();
  requester.Deliver(Conclude(std::move(call), std::move(outcome)));
}

}  // namespace

Dispatcher::Dispatcher(const Router& router, const Published<Rules>& rules,
                       keystore::SealState& seal_state, AuditLog& audit, const Limits& limits,
                       std::size_t processors)
    : router_(router),
      max_streams_(limits.streams),
      environment_{rules, seal_state, audit,
                   CallCounts(router.methods().size(), keystore::AllAlgorithms().size())},
      queues_(processors, limits.queued_calls) {}

void Dispatcher::Submit(Requester& requester, const Method& method, core::MutableBytes request) {
  auto call = std::make_unique<Call>(environment_, method, requester);
  absl::Status admitted = call->Admit();
  Start(std::move(call), std::move(admitted), request);
}

std::variant<Dispatcher::Stream, Answer> Dispatcher::OpenStream(Requester& requester,
                                                                const Method& method) {
  auto call = std::make_unique<Call>(environment_, method, requester);
  if (absl::Status admitted = call->Admit(); !admitted.ok()) {
    return Conclude(std::move(call), std::move(admitted));
  }
  Counted place(open_streams_);
  if (open_streams_ <= max_streams_) return Stream(requester, method, std::move(place));
  return Conclude(
      std::move(call),
      Error(reason::kOverloaded, "too many streams are open: close one, or raise limits.streams"));
}

void Dispatcher::Submit(const Stream& stream, core::MutableBytes request) {
  auto call = std::make_unique<Call>(environment_, stream.method_, stream.requester_);
  // If a reload has shut the caller out, each operation says so, and the stream stays open.
  call->Admit().IgnoreError();
  Start(std::move(call), absl::OkStatus(), request);
}

void Dispatcher::Start(std::unique_ptr<Call> call, absl::Status admitted,
                       core::MutableBytes request) {
  absl::Status status = std::move(admitted);
  if (status.ok()) status = draining_ ? StoppingError() : call->Decode(core::AsText(request));
  core::WipeBytes(request);
  if (!status.ok()) return ConcludeAndDeliver(std::move(call), std::move(status));
  if (call->queue() == Queue::kFast) return Run(std::move(call));
  Enqueue(std::move(call));
}

void Dispatcher::Enqueue(std::unique_ptr<Call> call) {
  const Queue queue = call->queue();
  // A std::function cannot hold a unique_ptr, so the job owns the call through a plain pointer.
  Call* const owned = call.release();
  const auto job = [this, owned] { Run(std::unique_ptr<Call>(owned)); };
  if (queues_[queue].Submit(owned->request_size(), job)) return;
  ConcludeAndDeliver(std::unique_ptr<Call>(owned),
                     Error(reason::kOverloaded, "too many calls wait in the ", NameOf(queue),
                           " queue: try again later, or raise limits.queued_calls"));
}

void Dispatcher::Run(std::unique_ptr<Call> call) {
  const Queue here = call->queue();
  absl::Status outcome = call->Run();
  // The handler has found its work too slow for this thread, and has done none of it.
  if (call->queue() != here) return Enqueue(std::move(call));
  ConcludeAndDeliver(std::move(call), std::move(outcome));
}

void Dispatcher::Drain(std::chrono::milliseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  draining_ = true;
  // Polling here spares every call the cost of waking this thread.
  while (calls_in_flight() > 0 && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  environment_.abandoning = true;
}

}  // namespace mortise::server
