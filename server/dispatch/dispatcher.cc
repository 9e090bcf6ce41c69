#include "server/dispatch/dispatcher.h"

#include <algorithm>
#include <thread>
#include <utility>

#include "core/ct/secret.h"
#include "keystore/algorithms/algorithm.h"
#include "server/base/reasons.h"

namespace mortise::server {
namespace {

// The requester may be destroyed from within Deliver, so nothing of the call can follow this.
void Conclude(std::unique_ptr<Call> call, absl::Status outcome, Clock::time_point now) {
  call->Record(outcome, now);
  Requester& requester = call->requester();
  requester.Deliver({std::move(call), std::move(outcome)});
}

}  // namespace

Dispatcher::Dispatcher(const Router& router, const Published<Rules>& rules,
                       keystore::SealState& seal_state, AuditLog& audit, Shares& shares,
                       std::size_t processors)
    : router_(router),
      shares_(shares),
      processors_(processors),
      environment_{rules, seal_state, audit,
                   CallCounts(router.methods().size(), keystore::AllAlgorithms().size())},
      queues_(processors) {}

std::shared_ptr<const Peer> Dispatcher::Recognise(
    absl::StatusOr<std::shared_ptr<const Principal>> principal) {
  auto peer = std::make_shared<Peer>();
  peer->edition = edition();  // Read first, so that a reload from here on is noticed.
  peer->account = shares_.strangers();
  peer->refusal = principal.status();
  if (!principal.ok()) return peer;

  peer->principal = *std::move(principal);
  peer->rules = environment_.rules.Get();
  peer->grants = peer->rules->For(*peer->principal);
  if (peer->grants.known()) {
    peer->account = shares_.AccountOf(*peer->principal);
  } else {
    peer->refusal = Error(reason::kUnknownCaller, "no access rule names ", peer->principal->name,
                          ": add a [[rule]] to the daemon's config, and reload it");
  }
  return peer;
}

std::unique_ptr<Call> Dispatcher::Begin(Requester& requester, const Method& method) {
  auto call = std::make_unique<Call>(environment_, method, requester);
  // If a reload has shut a stream's caller out, each operation says so, and the stream stays open.
  if (!method.streaming) call->Refuse(call->peer().refusal);
  call->TakePlace();
  return call;
}

std::unique_ptr<Call> Dispatcher::OpenStream(Requester& requester, const Method& method,
                                             Claim& place) {
  auto call = std::make_unique<Call>(environment_, method, requester);
  call->Refuse(call->peer().refusal);
  if (call->refused()) return call;
  place = Claim::Ask(call->account(), Resource::kStreams);
  if (place) return nullptr;
  call->Refuse(call->account().Refusal(Resource::kStreams));
  return call;
}

void Dispatcher::Turn::Submit(std::unique_ptr<Call> call, core::MutableBytes request) {
  call->Start();
  if (dispatcher_.draining_) call->Refuse(StoppingError());
  if (!call->refused()) call->Refuse(call->Decode(core::AsText(request)));
  core::WipeBytes(request);
  calls_.push_back(std::move(call));
}

void Dispatcher::Turn::Run() {
  std::size_t quick = 0;
  for (std::unique_ptr<Call>& call : calls_) {
    if (call->refused() || call->queue() == Queue::kFast) {
      std::swap(calls_[quick++], call);
    } else {
      dispatcher_.Enqueue(std::move(call));
    }
  }
  calls_.resize(quick);
  dispatcher_.ShareOut(calls_);
  dispatcher_.RunAll(calls_);
  calls_.clear();
}

void Dispatcher::Enqueue(std::unique_ptr<Call> call) {
  const Queue queue = call->queue();
  Account& account = call->account();
  Claim place = Claim::Ask(account, PlacesIn(queue));
  if (!place) return Conclude(std::move(call), account.Refusal(PlacesIn(queue)), Clock::now());
  // A std::function cannot hold a unique_ptr, so the job owns the call through a plain pointer.
  Call* const owned = call.release();
  queues_[queue].Submit(
      account, std::move(place), [this, owned] { RunQueued(std::unique_ptr<Call>(owned)); },
      owned->has_lanes() ? owned : nullptr);
}

// Eight RSA signatures fill the lanes. More would only make the first wait longer.
void Dispatcher::RunQueued(std::unique_ptr<Call> call) {
  WorkQueue& queue = queues_[call->queue()];
  std::array<std::unique_ptr<Call>, 8> calls = {std::move(call)};
  std::size_t size = 1;
  for (; calls[0]->has_lanes() && size < calls.size(); ++size) {
    calls[size].reset(queue.TakeOver());
    if (calls[size] == nullptr) break;
  }
  RunAll({calls.data(), size});
}

// One connection is read by one thread, but may bring enough calls for several.
void Dispatcher::ShareOut(std::vector<std::unique_ptr<Call>>& quick) {
  constexpr std::size_t kPart = 32;
  for (std::size_t helpers = 1; helpers < processors_ && quick.size() >= 2 * kPart; ++helpers) {
    if (!queues_[Queue::kBulk].HasIdleThread()) return;
    const std::size_t size = std::max(kPart, quick.size() / (processors_ - helpers + 1));
    const auto first = quick.end() - static_cast<std::ptrdiff_t>(size);
    const auto part = std::make_shared<std::vector<std::unique_ptr<Call>>>(
        std::make_move_iterator(first), std::make_move_iterator(quick.end()));
    quick.erase(first, quick.end());
    queues_[Queue::kBulk].Submit(part->front()->account(), {}, [this, part] { RunAll(*part); });
  }
}

void Dispatcher::RunAll(Calls calls) {
  Clock::time_point now = Clock::now();
  const auto gathers = [](const std::unique_ptr<Call>& call) {
    return !call->refused() && call->method().handle_together;
  };
  // Those that can be gathered come first, sorted by method.
  auto* const others =
      calls.size() > 1 ? std::stable_partition(calls.begin(), calls.end(), gathers) : calls.begin();
  std::stable_sort(calls.begin(), others, [](const auto& first, const auto& second) {
    return first->method().index < second->method().index;
  });
  for (auto* begin = calls.begin(); begin != calls.end();) {
    auto* end = begin + 1;
    while (end < others && end - begin < kMaxGathered && &(*end)->method() == &(*begin)->method()) {
      ++end;
    }
    if (end - begin > 1) {
      RunTogether(Calls(begin, end - begin));
      const Clock::time_point began = std::exchange(now, Clock::now());
      const Clock::duration each = (now - began) / (end - begin);
      for (auto* call = begin; call != end; ++call) (*call)->account().AddWork(now - each, now);
    }
    for (; begin != end; ++begin) now = Run(std::move(*begin), now);
  }
}

// Only a success comes from a group. Every other call runs alone afterwards, so that its answer is
// the same as if it had come alone.
void Dispatcher::RunTogether(Calls calls) {
  const keystore::SealState::Hold hold = environment_.seal_state.HoldUnsealed();
  if (!hold) return;
  std::array<GatheredCall, kMaxGathered> gathered;
  std::array<Queue, kMaxGathered> queues{};
  std::size_t size = 0;
  for (const std::unique_ptr<Call>& call : calls) {
    if (!call->Prepare().ok()) continue;
    queues[size] = call->queue();
    gathered[size++] = call->AsGathered();
  }
  calls[0]->method().handle_together({gathered.data(), size});
  for (std::size_t i = 0; i < size; ++i) {
    // Or a call that has asked for a slower queue would take this thread for one of that queue's.
    gathered[i].call->set_queue(queues[i]);
    if (!gathered[i].answered) continue;
    gathered[i].call->NoteAnswered();
    ++gathered_calls_;
  }
}

Clock::time_point Dispatcher::Run(std::unique_ptr<Call> call, Clock::time_point began) {
  const Queue here = call->queue();
  absl::Status outcome = call->Run();
  const Clock::time_point now = Clock::now();
  call->account().AddWork(began, now);
  if (call->queue() != here) {
    // The handler has found its work too slow for this thread, and has done none of it.
    Enqueue(std::move(call));
  } else {
    Conclude(std::move(call), std::move(outcome), now);
  }
  return now;
}

void Dispatcher::Drain(std::chrono::milliseconds patience) {
  const auto deadline = Clock::now() + patience;
  draining_ = true;
  // Polling here spares every call the cost of waking this thread.
  while (calls_in_flight() > 0 && Clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  environment_.abandoning = true;
}

}  // namespace mortise::server
