#include <deque>

#include "client/transport.h"
#include "core/host/status_macros.h"

namespace mortise::client {
namespace {

// A read is always outstanding, and is served while a write waits: otherwise a caller who sends
// far ahead and a daemon whose replies are not being read would wait for each other.
class Stream final : public Pipeline {
 public:
  Stream(std::shared_ptr<Transport> transport, std::shared_ptr<Stub> stub)
      : transport_(std::move(transport)),
        stub_(std::move(stub)),
        timeout_(transport_->options().slow_timeout),
        call_(stub_->calls.PrepareCall(&context_, Rpc<v1::PipelineRequest>::Describe({}).path,
                                       &queue_)) {
    call_->StartCall(Begin(writing_));
    if (AwaitIdle(writing_).ok()) call_->Read(&incoming_, Begin(reading_));
  }

  ~Stream() override {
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

}  // namespace

absl::StatusOr<std::unique_ptr<Pipeline>> Client::OpenPipeline() const {
  ASSIGN_OR_RETURN(std::shared_ptr<Stub> stub,
                   transport_->ProvenConnection(transport_->options().timeout));
  return std::make_unique<Stream>(transport_, std::move(stub));
}

}  // namespace mortise::client
