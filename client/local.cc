#include "client/local.h"

#include <pthread.h>

#include <set>

#include "absl/strings/str_cat.h"
#include "client/dial.h"
#include "core/host/status_macros.h"

namespace mortise::client {
namespace {

// Every pool of the process, for the handlers of fork.
class Pools {
 public:
  static Pools& Get() {
    static Pools* const pools = new Pools;
    return *pools;
  }

  void Add(frames::Pool* pool) {
    const std::lock_guard lock(mutex_);
    pools_.insert(pool);
  }
  void Remove(frames::Pool* pool) {
    const std::lock_guard lock(mutex_);
    pools_.erase(pool);
  }

 private:
  Pools() { pthread_atfork(BeforeFork, AfterFork<false>, AfterFork<true>); }

  static void BeforeFork() {
    Get().mutex_.lock();
    for (frames::Pool* pool : Get().pools_) pool->BeforeFork();
  }
  template <bool kInChild>
  static void AfterFork() {
    for (frames::Pool* pool : Get().pools_) pool->AfterFork(kInChild);
    Get().mutex_.unlock();
  }

  std::mutex mutex_;
  std::set<frames::Pool*> pools_;
};

absl::Status StatusOfFault(const Options& options, frames::Fault fault, int error,
                           absl::Duration timeout) {
  if (fault == frames::Fault::kUnreachable) return SocketError(SocketPath(options), error);
  if (fault == frames::Fault::kTimedOut) return TimedOut(options, timeout);
  const std::string message =
      absl::StrCat("the daemon at ", options.address, " ", frames::Describe(fault));
  return fault == frames::Fault::kOtherProtocol
             ? Error(absl::StatusCode::kFailedPrecondition, kWrongVersion, message)
             : Error(absl::StatusCode::kUnavailable, kConnectionFailed, message);
}

absl::Status StatusOfResult(const Options& options, const frames::Frame& result,
                            absl::Duration timeout) {
  const auto code = static_cast<absl::StatusCode>(result.status);
  if (code == absl::StatusCode::kDeadlineExceeded) return TimedOut(options, timeout);
  return Error(code, result.reason, std::string(core::AsText(result.payload)));
}

absl::Status ParseReply(const frames::Frame& frame, Message& response) {
  if (response.ParseFromArray(frame.payload.data(), static_cast<int>(frame.payload.size()))) {
    return absl::OkStatus();
  }
  return absl::InternalError("the daemon's reply is malformed");
}

class FrameStream final : public Pipeline {
 public:
  explicit FrameStream(const Options& options)
      : options_(options), connection_(SocketPath(options)) {}

  ~FrameStream() override {
    // Closing in good order keeps a finished pipeline out of the daemon's count of failed calls.
    const frames::Clock::time_point deadline = DeadlineAfter(absl::Seconds(1));
    frames::Frame result;
    if (open_ && unanswered_ == 0 && connection_.IsOfThisProcess() &&
        connection_.Send(frames::Kind::kEnd, {}, {}, deadline)) {
      connection_.Receive(result, deadline);
    }
  }

  absl::Status Open() {
    const frames::Clock::time_point deadline = DeadlineAfter(options_.timeout);
    if (const frames::Fault fault = connection_.Greet(deadline); fault != frames::Fault::kNone) {
      return StatusOfFault(options_, fault, connection_.error(), options_.timeout);
    }
    const char* path = Rpc<v1::PipelineRequest>::Describe({}).path;
    open_ = connection_.Send(frames::Kind::kOpen, path, {}, deadline);
    return open_ ? absl::OkStatus() : AwaitEnd();
  }

  absl::Status Send(const v1::PipelineRequest& batch) override {
    RETURN_IF_ERROR(CheckProcess());
    RETURN_IF_ERROR(status_);
    ++unanswered_;
    const bool sent = connection_.Send(frames::Kind::kMessage, {}, Serialized(batch),
                                       DeadlineAfter(options_.slow_timeout));
    return sent ? absl::OkStatus() : AwaitEnd();
  }

  absl::StatusOr<v1::PipelineResponse> Receive() override {
    RETURN_IF_ERROR(CheckProcess());
    if (unanswered_ == 0 && status_.ok()) {
      return absl::FailedPreconditionError("every batch has been answered: send one first");
    }
    if (answers_.empty() && status_.ok()) Step();
    if (answers_.empty()) return status_;
    v1::PipelineResponse answer = std::move(answers_.front());
    answers_.pop_front();
    --unanswered_;
    return answer;
  }

 private:
  absl::Status CheckProcess() const {
    if (connection_.IsOfThisProcess()) return absl::OkStatus();
    return absl::FailedPreconditionError("this pipeline is the parent process's: open another");
  }

  // Gets one more answer, or the stream's last status.
  void Step() {
    const absl::Duration timeout = options_.slow_timeout;
    frames::Frame frame;
    const frames::Fault fault = connection_.Receive(frame, DeadlineAfter(timeout));
    if (fault != frames::Fault::kNone) {
      status_ = StatusOfFault(options_, fault, connection_.error(), timeout);
    } else if (frame.kind == frames::Kind::kResult) {
      status_ = frame.status == 0 ? absl::UnavailableError("the daemon closed the pipeline")
                                  : StatusOfResult(options_, frame, timeout);
    } else {
      v1::PipelineResponse answer;
      status_ = ParseReply(frame, answer);
      if (status_.ok()) answers_.push_back(std::move(answer));
    }
  }

  absl::Status AwaitEnd() {
    while (status_.ok()) Step();
    return status_;
  }

  const Options& options_;
  frames::Connection connection_;
  bool open_ = false;
  std::deque<v1::PipelineResponse> answers_;
  std::size_t unanswered_ = 0;  // Sent, and not yet handed over by Receive.
  absl::Status status_;
};

}  // namespace

frames::Bytes Serialized(const Message& message) {
  frames::Bytes bytes(message.ByteSizeLong());
  if (!bytes.empty()) message.SerializeWithCachedSizesToArray(bytes.data());
  return bytes;
}

frames::Clock::time_point DeadlineAfter(absl::Duration timeout) {
  // Ten years are as good as for ever, and do not overflow the clock.
  const absl::Duration bounded = std::clamp(timeout, absl::ZeroDuration(), absl::Hours(87'600));
  return frames::Clock::now() + absl::ToChronoNanoseconds(bounded);
}

LocalDaemon::LocalDaemon(const Options& options)
    : options_(options), pool_(SocketPath(options), options.max_connections) {
  Pools::Get().Add(&pool_);
}

LocalDaemon::~LocalDaemon() { Pools::Get().Remove(&pool_); }

absl::Status LocalDaemon::Call(const Method& method, const Message& request, Message& response,
                               absl::Duration timeout) {
  const frames::Attempt attempt =
      pool_.Call(method.path, Serialized(request), DeadlineAfter(timeout));
  const bool answered = attempt.fault == frames::Fault::kNone;
  if (answered && attempt.result.status == 0) return ParseReply(attempt.result, response);
  absl::Status status = answered ? StatusOfResult(options_, attempt.result, timeout)
                                 : StatusOfFault(options_, attempt.fault, attempt.error, timeout);
  const bool lost = attempt.sent && (!answered || absl::IsDeadlineExceeded(status));
  return lost && !method.repeatable ? OutcomeUnknown(status) : status;
}

absl::StatusOr<std::unique_ptr<Pipeline>> LocalDaemon::OpenPipeline() const {
  auto stream = std::make_unique<FrameStream>(options_);
  RETURN_IF_ERROR(stream->Open());
  return stream;
}

}  // namespace mortise::client
