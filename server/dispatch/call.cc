#include "server/dispatch/call.h"

#include <algorithm>
#include <utility>

#include "keystore/base/limits.h"
#include "server/base/log.h"
#include "server/base/reasons.h"

namespace mortise::server {

absl::Status StoppingError() {
  return Error(reason::kStopping, "the daemon is stopping: try again once it is back");
}

Call::Call(CallEnvironment& environment, const Method& method, Requester& requester)
    : environment_(environment),
      method_(method),
      requester_(requester),
      peer_(requester.Identify()) {}

void Call::TakePlace() {
  // This object, and what a transport keeps for a call.
  constexpr std::size_t kBytesOfCall = sizeof(Call) + 1024;
  if (refused()) return;
  place_ = Claim::Ask(account(), Resource::kCalls);
  if (place_) own_bytes_ = Claim::Ask(account(), Resource::kBytes, kBytesOfCall);
  if (!own_bytes_) Refuse(account().Refusal(place_ ? Resource::kBytes : Resource::kCalls));
}

// Twice the size: first for the bytes and their parsed copy, then for that copy and the response.
void Call::Expect(std::size_t request_size) {
  if (request_size > keystore::kMaxMessageSize) {
    Refuse(Error(reason::kMessageTooLarge, "the request has ", request_size,
                 " bytes, and the limit is ", keystore::kMaxMessageSize, ": send less at a time"));
  }
  if (refused() || 2 * request_size <= sizeof first_block_) return;
  request_bytes_ = Claim::Ask(account(), Resource::kBytes, 2 * request_size);
  if (!request_bytes_) Refuse(account().Refusal(Resource::kBytes));
}

void Call::Start() {
  start_ = Clock::now();
  in_flight_ = Counted(environment_.calls_in_flight);
  // A request may take any time to arrive, and a certificate expires without a new edition.
  peer_ = requester_.Identify();
  if (!method_.streaming) Refuse(peer_->refusal);
}

absl::Status Call::AdmitAgainAfterReload() {
  if (peer_->edition != environment_.rules.edition()) peer_ = requester_.Identify();
  return peer_->refusal;
}

absl::Status Call::Decode(std::string_view bytes) {
  using Verdict = WireScanner::Verdict;
  constexpr std::size_t kMaxFastBytes = 64 << 10;

  const Verdict verdict = method_.scanner.Scan(bytes);
  if (verdict == Verdict::kTooManyFields) {
    return Error(reason::kTooManyFields, "the request has more than ", WireScanner::kMaxFields,
                 " fields: send less at a time");
  }
  Message* const request = method_.request_prototype.New(&arena_);
  if (verdict == Verdict::kMalformed ||
      !request->ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    return Error(reason::kMalformedRequest, "the request is not a ", request->GetTypeName(),
                 " in protobuf's encoding, with its strings in UTF-8");
  }
  request_ = request;
  // Many small fields take far more room parsed than they do on the wire.
  if (arena_.SpaceAllocated() > sizeof first_block_ + request_bytes_.amount()) {
    parsed_bytes_ = Claim::Ask(account(), Resource::kBytes, arena_.SpaceAllocated());
    if (!parsed_bytes_) return account().Refusal(Resource::kBytes);
  }
  RETURN_IF_ERROR(ChargeRate());
  has_unknown_fields_ = verdict == Verdict::kUnknownField;
  if (has_unknown_fields_ && !method_.count_operations) {
    RETURN_IF_ERROR(RefuseUnknownFields(*request_));
    // Parsing drops those of a map's entry, and of a oneof's member that a later one replaced.
    return Error(reason::kUnknownField, "the request has a field that this daemon does not know");
  }
  queue_ = std::max(method_.choose_queue(*this, *request_),
                    bytes.size() > kMaxFastBytes ? Queue::kBulk : Queue::kFast);
  // The threads that read requests also answer for health, and so never wait for the audit log.
  if (environment_.audit.Delays(method_.count_operations ? AuditKind::kUse : method_.audit)) {
    queue_ = std::max(queue_, Queue::kBulk);
  }
  return absl::OkStatus();
}

// Before the call is queued, so that a caller over its rate takes no place in a queue.
absl::Status Call::ChargeRate() {
  const std::size_t rate = peer_->grants.rate();
  if (rate == 0) return absl::OkStatus();
  const std::size_t wanted =
      method_.count_operations ? std::max<std::size_t>(method_.count_operations(*request_), 1) : 1;
  const std::size_t granted = environment_.rate_limiter.Take(Name(), rate, wanted, start_);
  if (granted == wanted) return absl::OkStatus();
  allowance_ = granted;
  over_rate_ = Error(reason::kRateLimited, Name(), " may do ", rate,
                     " operations a second: try again shortly, or raise its rate");
  const bool keeps_its_stream = method_.streaming && method_.count_operations;
  return granted > 0 || keeps_its_stream ? absl::OkStatus() : over_rate_;
}

absl::Status Call::Prepare() {
  RETURN_IF_ERROR(refusal_);
  RETURN_IF_ERROR(CheckWaiting());
  if (!method_.streaming) RETURN_IF_ERROR(AdmitAgainAfterReload());
  if (account().IsOverdrawn()) return account().Refusal(Resource::kBytes);
  response_ = method_.response_prototype.New(&arena_);
  return absl::OkStatus();
}

absl::Status Call::Run() {
  if (answered_in_group_) return Accept(method_, *request_, *response_, algorithm_);
  RETURN_IF_ERROR(Prepare());
  if (method_.works_sealed) return Handle(method_, *request_, *response_);
  const keystore::SealState::Hold hold = environment_.seal_state.HoldUnsealed();
  return hold ? Handle(method_, *request_, *response_) : keystore::SealedError();
}

absl::Status Call::Handle(const Method& method, const Message& request, Message& response) {
  AuditLog& audit = environment_.audit;
  handling_ = &method;
  handled_request_ = &request;
  if (method.audit == AuditKind::kAlways) {
    RETURN_IF_ERROR(audit.Announce(SubjectOf(method, &request)));
  }
  const Queue queue = queue_;
  absl::Status outcome = method.handle(*this, request, response);
  const bool changed = std::exchange(changed_a_key_, false);
  const bool changed_nothing = std::exchange(changed_nothing_, false);
  if (!outcome.ok() || queue_ != queue) return outcome;
  if (changed_nothing) {
    audit.RecordUnchanged(SubjectOf(method, &request));
    return outcome;
  }
  if (!changed && method.audit != AuditKind::kLogin && !audit.Records(method.audit)) return outcome;
  return audit.RecordSuccess(SubjectOf(method, &request), changed, response);
}

absl::Status Call::Accept(const Method& method, const Message& request, const Message& response,
                          std::optional<std::size_t> algorithm) {
  algorithm_ = algorithm;
  if (!environment_.audit.Records(method.audit)) return absl::OkStatus();
  return environment_.audit.RecordSuccess(SubjectOf(method, &request), false, response);
}

absl::Status Call::BeginChange() const {
  const bool announced =
      std::exchange(changed_a_key_, true) || handling_->audit == AuditKind::kAlways;
  if (announced) return absl::OkStatus();
  return environment_.audit.Announce(SubjectOf(*handling_, handled_request_));
}

// Catching up with other replicas waits for the database. The threads that read requests must not
// wait, so a single call moves to a queue first. On a shared store, a batch always starts in one.
bool Call::BeginCatchingUp() {
  if (queue_ != Queue::kFast) return !std::exchange(has_caught_up_, true);
  queue_ = Queue::kRead;
  return false;
}

// A single call is run again in a queue that suits the length of its search. A batch cannot be run
// twice, so one that may search is in a queue from the start.
bool Call::MaySearchAnotherVersion() {
  constexpr std::size_t kShortSearch = 256;
  const Queue fitting = ++searched_versions_ <= kShortSearch ? Queue::kBulk : Queue::kBackground;
  if (method_.count_operations || queue_ >= fitting) {
    return searched_versions_ <= keystore::kMaxSearchedVersions;
  }
  queue_ = fitting;
  searched_versions_ = 0;
  return false;
}

// A key's cost is known only once it is read. A batch has looked at its keys before it began.
absl::Status Call::BeginSlowWork() {
  if (method_.count_operations || queue_ == Queue::kBackground) return absl::OkStatus();
  queue_ = Queue::kBackground;
  return absl::AbortedError("the call moves to another queue");
}

// A seal waits for the calls in progress, so slow ones give up.
absl::Status Call::CheckWaiting() const {
  if (!method_.works_sealed && !environment_.seal_state.is_unsealed())
    return keystore::SealedError();
  if (environment_.abandoning) return StoppingError();
  const Requester::State state = requester_.state();
  if (state == Requester::State::kWaiting) return absl::OkStatus();
  if (state == Requester::State::kGone)
    return Error(keystore::reason::kCancelled, "the caller has gone");
  return Error(reason::kDeadlineExceeded, "the call's deadline has passed");
}

void Call::Record(const absl::Status& outcome, Clock::time_point now) {
  environment_.counts.AddCall(method_.index, algorithm_, outcome.code(), now - start_);
  if (!outcome.ok()) RecordFailure(method_, request_, outcome);
}

Counted Call::HandOver() {
  for (Claim* claim : {&place_, &own_bytes_, &request_bytes_, &parsed_bytes_}) *claim = {};
  return std::move(in_flight_);
}

absl::Status Call::BeginOperation() {
  RETURN_IF_ERROR(AdmitAgainAfterReload());
  if (allowance_ == 0) return over_rate_;
  --allowance_;
  return absl::OkStatus();
}

void Call::RecordOperation(const Method& as_single_call, const Message* failed_request,
                           const absl::Status& outcome) {
  environment_.counts.AddBatched(as_single_call.index, algorithm_, outcome.code());
  algorithm_.reset();
  if (!outcome.ok()) RecordFailure(as_single_call, failed_request, outcome);
}

std::string_view Call::Name() const {
  return peer_->principal ? std::string_view(peer_->principal->name) : "an unknown caller";
}

AuditSubject Call::SubjectOf(const Method& method, const Message* request) const {
  return {Name(), method.name, method.audit, request};
}

void Call::RecordFailure(const Method& method, const Message* request,
                         const absl::Status& outcome) const {
  // What is over the rate must cost little, so it is counted without its details.
  environment_.audit.RecordFailure(SubjectOf(method, outcome == over_rate_ ? nullptr : request),
                                   outcome);
  const bool ours = absl::IsInternal(outcome) || absl::IsUnknown(outcome);
  const LogLevel level = ours ? LogLevel::kError : LogLevel::kDebug;
  if (!IsLogged(level)) return;
  Log(level, method.name, " by ", Name(), " failed with ", keystore::ReasonOf(outcome), ": ",
      outcome.message());
}

}  // namespace mortise::server
