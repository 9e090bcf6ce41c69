#include <deque>

#include "client/dial.h"
#include "client/transport.h"
#include "core/host/status_macros.h"

namespace mortise::client {
namespace {

// A read is always outstanding, and is served while a write waits: otherwise a caller who sends
// far ahead and a daemon whose replies are not being read would wait for each other.
class GrpcStream final : public Pipeline {
 public:
  GrpcStream(std::shared_ptr<Transport> transport, std::shared_ptr<Stub> stub)
      : transport_(std::move(transport)),
        stub_(std::move(stub)),
        timeout_(transport_->options().slow_timeout),
        call_(stub_->calls.PrepareCall(&context_, Rpc<v1::PipelineRequest>::Describe({}).path,
                                       &queue_)) {
    call_->StartCall(Begin(writing_));
    if (AwaitIdle(writing_).ok()) call_->Read(&incoming_, Begin(reading_));
  }

  ~GrpcStream() override {
    // Closing in good order keeps a finished pipeline out of the daemon's count of failed calls.
    if (status_.ok() && unanswered_ == answers_.size()) {
      call_->WritesDone(Begin(writing_));
      timeout_ = absl::Seconds(1);
      AwaitIdle(reading_).IgnoreError();
    }
    context_.TryCancel();
    queue_.Shutdown();
    void* tag = nullptr;
    for (bool ok = false; queue_.Next(&tag, &ok);) {
    }
  }

  absl::Status Send(const v1::PipelineRequest& batch) override {
    RETURN_IF_ERROR(status_);
    call_->Write(batch, Begin(writing_));
    ++unanswered_;
    return AwaitIdle(writing_);
  }

  absl::StatusOr<v1::PipelineResponse> Receive() override {
    if (unanswered_ == 0 && status_.ok()) {
      return absl::FailedPreconditionError("every batch has been answered: send one first");
    }
    while (answers_.empty() && status_.ok()) Step();
    if (answers_.empty()) return status_;
    v1::PipelineResponse answer = std::move(answers_.front());
    answers_.pop_front();
    --unanswered_;
    return answer;
  }

 private:
  // An operation's tag is the flag that says that it is outstanding.
  static void* Begin(bool& outstanding) {
    outstanding = true;
    return &outstanding;
  }

  absl::Status AwaitIdle(const bool& outstanding) {
    while (status_.ok() && (outstanding || broken_)) Step();
    return status_;
  }

  // Waits for one operation to end, and starts whatever follows from it.
  void Step() {
    void* tag = nullptr;
    bool ok = false;
    if (queue_.AsyncNext(&tag, &ok, DeadlineIn(timeout_)) != grpc::CompletionQueue::GOT_EVENT) {
      status_ = TimedOut(transport_->options(), timeout_);
      return;
    }
    *static_cast<bool*>(tag) = false;
    if (tag == &finishing_) {
      status_ = outcome_.ok() ? absl::UnavailableError("the daemon closed the pipeline")
                              : transport_->Translate(outcome_, context_, timeout_);
      transport_->DiscardIfRenewed(stub_, status_);
      return;
    }
    if (tag == &reading_ && ok) {
      answers_.push_back(std::move(incoming_));
      call_->Read(&incoming_, Begin(reading_));
    }
    broken_ = broken_ || !ok;
    if (broken_ && !reading_ && !writing_) call_->Finish(&outcome_, Begin(finishing_));
  }

  const std::shared_ptr<Transport> transport_;
  const std::shared_ptr<Stub> stub_;
  absl::Duration timeout_;
  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  const std::unique_ptr<grpc::ClientAsyncReaderWriter<Message, Message>> call_;

  bool reading_ = false, writing_ = false, finishing_ = false;
  bool broken_ = false;  // The call has ended, though its status may not have arrived.
  v1::PipelineResponse incoming_;
  std::deque<v1::PipelineResponse> answers_;
  std::size_t unanswered_ = 0;  // Sent, and not yet handed over by Receive.
  grpc::Status outcome_;
  absl::Status status_;
};

absl::StatusOr<std::unique_ptr<Pipeline>> OpenStream(const std::shared_ptr<Transport>& transport) {
  if (transport->uses_frames()) return transport->OpenFramePipeline();
  ASSIGN_OR_RETURN(std::shared_ptr<Stub> stub,
                   transport->ProvenConnection(transport->options().timeout));
  return std::make_unique<GrpcStream>(transport, std::move(stub));
}

// A stream that ends as OVERLOADED has run none of its unanswered batches. So this keeps them, and
// sends them again on a new stream.
class ResendingPipeline final : public Pipeline {
 public:
  explicit ResendingPipeline(std::shared_ptr<Transport> transport)
      : transport_(std::move(transport)), may_resend_(transport_->options().back_off) {}

  absl::Status Open(frames::Backoff& backoff) {
    absl::StatusOr<std::unique_ptr<Pipeline>> stream = OpenStream(transport_);
    while (may_resend_ && IsOverloaded(stream.status()) && backoff.Pause()) {
      stream = OpenStream(transport_);
    }
    if (!stream.ok()) return stream.status();
    stream_ = *std::move(stream);
    return absl::OkStatus();
  }

  absl::Status Send(const v1::PipelineRequest& batch) override {
    RETURN_IF_ERROR(status_);
    absl::Status status = stream_->Send(batch);
    if (!may_resend_ || !(status.ok() || IsOverloaded(status))) return status;
    unanswered_.push_back(Serialized(batch));
    return absl::OkStatus();
  }

  absl::StatusOr<v1::PipelineResponse> Receive() override {
    RETURN_IF_ERROR(status_);
    frames::Backoff backoff(DeadlineAfter(transport_->options().slow_timeout));
    for (;;) {
      absl::StatusOr<v1::PipelineResponse> answer = stream_->Receive();
      if (answer.ok() && !unanswered_.empty()) unanswered_.pop_front();
      if (!may_resend_ || !IsOverloaded(answer.status())) return answer;
      status_ = backoff.Pause() ? Open(backoff) : answer.status();
      RETURN_IF_ERROR(status_);
      Resend();
    }
  }

 private:
  // If a batch cannot be sent, the stream's Receive says why.
  void Resend() {
    v1::PipelineRequest batch;
    for (const frames::Bytes& bytes : unanswered_) {
      batch.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
      if (!stream_->Send(batch).ok()) return;
    }
  }

  const std::shared_ptr<Transport> transport_;  // The stream refers to its options.
  const bool may_resend_;
  std::unique_ptr<Pipeline> stream_;
  std::deque<frames::Bytes> unanswered_;
  absl::Status status_;  // Why no new stream could take them.
};

}  // namespace

absl::StatusOr<std::unique_ptr<Pipeline>> Client::OpenPipeline() const {
  auto pipeline = std::make_unique<ResendingPipeline>(transport_);
  frames::Backoff backoff(DeadlineAfter(transport_->options().timeout));
  RETURN_IF_ERROR(pipeline->Open(backoff));
  return pipeline;
}

}  // namespace mortise::client
