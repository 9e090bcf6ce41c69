// What a transport provides for each call, and what it gets back.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "core/ct/bytes.h"
#include "server/access/identity.h"

namespace mortise::server {

class Call;

// The outcome of a call, which is already in the metrics and the audit log. The call counts as in
// flight while its Answer exists, so a transport keeps the Answer until it has been sent.
class Answer {
 public:
  Answer(std::unique_ptr<Call> call, absl::Status outcome);
  Answer(Answer&& other) noexcept;
  ~Answer();

  bool ok() const { return outcome_.ok(); }

  // Of a failure. The message is printable and short.
  absl::StatusCode code() const { return outcome_.code(); }
  std::string reason() const;
  std::string message() const;

  // Of a success. The response is encoded straight into size() bytes of the transport's own buffer.
  // They may be secret, so the transport wipes them once they are sent.
  std::size_t size() const { return size_; }
  void EncodeInto(core::MutableBytes buffer) const;

 private:
  std::unique_ptr<Call> call_;
  absl::Status outcome_;
  std::size_t size_;
};

// The caller's end of one call, or of one stream. It must exist until Deliver is called.
class Requester {
 public:
  enum class State { kWaiting, kPastDeadline, kGone };

  // Asked again after a reload, which can withdraw a certificate's CA.
  virtual absl::StatusOr<std::shared_ptr<const Principal>> Identify() = 0;
  // Asked often, on the thread that runs the call, so it must be cheap and take no lock.
  virtual State state() const = 0;
  // Called once for each request, on any thread, and perhaps before Submit has returned.
  virtual void Deliver(Answer answer) = 0;

 protected:
  ~Requester() = default;
};

}  // namespace mortise::server
