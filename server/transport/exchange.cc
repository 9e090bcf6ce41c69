#include "server/transport/exchange.h"

#include <utility>

#include "server/base/log.h"
#include "server/base/reasons.h"
#include "server/transport/connection.h"

namespace mortise::server {
namespace {

// A request to a standard service holds one name.
constexpr std::size_t kMaxStandardRequest = 1024;

}  // namespace

// gRPC's clients refuse trailers of over 8 KiB, and would report that in place of the error.
Failure::Failure(const absl::Status& status)
    : code(static_cast<int>(status.code())),
      reason(keystore::ReasonOf(status)),
      message(Printable(MessageOf(status)).substr(0, 2048)) {}

Exchange::Exchange(Connection& connection, std::uint32_t id, std::optional<Clock::duration> timeout)
    : connection_(connection.shared_from_this()),
      id_(id),
      deadline_(timeout ? std::optional(Clock::now() + *timeout) : std::nullopt) {}

void Exchange::Open(Dispatcher::Turn& turn, std::string_view path) {
  if (!connection_->refusal().ok()) return End(connection_->refusal());
  Dispatcher& dispatcher = connection_->site().dispatcher;
  method_ = dispatcher.router().Find(path);
  if (method_ != nullptr) {
    streams_ = method_->streaming;
    call_ = streams_ ? dispatcher.OpenStream(*this, *method_, place_)
                     : dispatcher.Begin(*this, *method_);
    if (call_ && call_->refused()) Submit(turn, {});
  } else if (const std::optional<StandardMethod> standard = FindStandardMethod(path)) {
    standard_ = *standard;
    OpenStandard();
  } else {
    End(Error(reason::kUnknownMethod, "this daemon has no method ", Quote(path)));
  }
}

// These need no rule, but take from their caller's share like any other.
void Exchange::OpenStandard() {
  Account& account = connection_->account();
  streams_ = standard_ != StandardMethod::kCheck;
  const Resource resource = streams_ ? Resource::kStreams : Resource::kCalls;
  place_ = Claim::Ask(account, resource);
  if (place_) standard_bytes_ = Claim::Ask(account, Resource::kBytes, 2 * kMaxStandardRequest);
  if (!standard_bytes_) End(account.Refusal(place_ ? Resource::kBytes : resource));
}

void Exchange::BeginRequest(Dispatcher::Turn& turn, std::size_t size) {
  if (!takes_requests_) return;
  if (method_ != nullptr) {
    if (streams_) call_ = connection_->site().dispatcher.Begin(*this, *method_);
    call_->Expect(size);
    if (call_->refused()) return Submit(turn, {});
  } else if (size > kMaxStandardRequest) {
    return End(Error(reason::kMessageTooLarge, "this request may have ", kMaxStandardRequest,
                     " bytes at most"));
  } else if (connection_->account().IsOverdrawn()) {
    return End(connection_->account().Refusal(Resource::kBytes));
  }
  request_size_ = missing_ = size;
  if (size == 0) Submit(turn, {});
}

void Exchange::Take(Dispatcher::Turn& turn, core::MutableBytes piece) {
  if (missing_ == 0 || piece.empty()) return;
  if (piece.size() == request_size_) return Submit(turn, piece);
  if (!request_) request_.reset(new core::Byte[request_size_]);
  const core::MutableBytes whole(request_.get(), request_size_);
  core::Copy(piece, whole.subspan(request_size_ - missing_));
  missing_ -= piece.size();
  if (missing_ == 0) Submit(turn, whole);
}

void Exchange::Submit(Dispatcher::Turn& turn, core::MutableBytes request) {
  const std::unique_ptr<core::Byte[]> storage = std::move(request_);
  missing_ = 0;
  if (method_ == nullptr) return AnswerStandard(core::AsText(request));
  takes_requests_ = streams_ && !call_->refused();
  self_while_answering_ = shared_from_this();
  turn.Submit(std::move(call_), request);
}

void Exchange::EndRequests(Dispatcher::Turn& turn) {
  if (!takes_requests_) return;
  const bool reads_many = method_ != nullptr ? streams_ : standard_ == StandardMethod::kReflect;
  if (reads_many && missing_ == 0) return End(absl::OkStatus());
  Fail(turn, Error(reason::kMalformedRequest, "the call ended without a whole request"));
}

// A call that has begun goes through the dispatcher, which counts it. One that is being answered
// gets its answer first, since a client may send again whatever a failed stream left unanswered.
void Exchange::Fail(Dispatcher::Turn& turn, const absl::Status& fault) {
  if (answering()) {
    fault_after_answer_ = fault;
    return StopReading();
  }
  if (!call_) return End(fault);
  call_->Refuse(fault);
  Submit(turn, {});
}

void Exchange::Cancel() {
  cancelled_ = true;
  StopReading();
  if (!answering() && !ended_) End(Error(keystore::reason::kCancelled, "the caller has gone"));
}

void Exchange::StopReading() {
  takes_requests_ = false;
  missing_ = 0;
  request_.reset();
  call_.reset();
}

void Exchange::End(const absl::Status& status, Counted in_flight) {
  StopReading();
  if (std::exchange(ended_, true)) return;
  place_ = {};
  if (!told_health_.empty()) connection_->site().standard_services.Unwatch(*this);
  if (Protocol* protocol = connection_->protocol()) {
    protocol->End(*this, status, std::move(in_flight));
  }
}

std::shared_ptr<const Peer> Exchange::Identify() { return connection_->peer(); }

Requester::State Exchange::state() const {
  // A client cancels by its own timer, which runs a little ahead of the timeout that it sent.
  const auto early = std::chrono::milliseconds(cancelled_ ? 20 : 0);
  if (deadline_ && *deadline_ - early < Clock::now()) return State::kPastDeadline;
  return cancelled_ ? State::kGone : State::kWaiting;
}

void Exchange::Deliver(Answer given) {
  std::shared_ptr<Exchange> self;  // Outlives the lock, which is in the connection that it holds.
  const Connection::Sending sending(*connection_);
  self = std::move(self_while_answering_);
  Answer answer = std::move(given);  // Its messages are wiped before the reply is sent.
  Protocol* const protocol = connection_->protocol();
  if (!answer.status().ok()) return End(answer.status(), answer.HandOver());
  if (cancelled_ || ended_) return Cancel();

  Buffer response(connection_->account(), protocol->prefix_size() + answer.size(),
                  answer.HandOver());
  answer.EncodeInto(response.rest().subspan(protocol->prefix_size()));
  ended_ = !streams_;
  protocol->Respond(*this, std::move(response), ended_);
  if (!fault_after_answer_.ok()) End(fault_after_answer_);
}

void Exchange::AnswerStandard(std::string_view request) {
  StandardServices& services = connection_->site().standard_services;
  takes_requests_ = standard_ == StandardMethod::kReflect;
  if (standard_ == StandardMethod::kWatch) {
    watched_service_ = request;
    services.Watch(shared_from_this());  // First, so that no change is missed.
  }
  const absl::StatusOr<std::string> response = services.Answer(standard_, request);
  if (standard_ == StandardMethod::kWatch) told_health_ = response.value_or("none");
  if (!response.ok()) return End(response.status());
  RespondWith(*response, /*last=*/!streams_);
}

void Exchange::TellHealth() {
  const Connection::Sending sending(*connection_);
  if (ended_) return;
  std::string health = *connection_->site().standard_services.Answer(standard_, watched_service_);
  if (health != told_health_) RespondWith(told_health_ = std::move(health), /*last=*/false);
}

void Exchange::RespondWith(std::string_view response, bool last) {
  Protocol& protocol = *connection_->protocol();
  Buffer buffer(connection_->account(), protocol.prefix_size() + response.size());
  core::Copy(core::AsBytes(response), buffer.rest().subspan(protocol.prefix_size()));
  ended_ = last;
  protocol.Respond(*this, std::move(buffer), last);
}

}  // namespace mortise::server
