// What a transport provides for each call, and what it gets back.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "core/ct/bytes.h"
#include "server/access/rules.h"
#include "server/base/counted.h"
#include "server/dispatch/shares.h"

namespace mortise::server {

class Call;

// A caller as one edition of the rules sees it. Dispatcher::Recognise makes it.
struct Peer {
  std::uint64_t edition = 0;
  absl::Status refusal;                        // Why it may make no call, unless this is OK.
  std::shared_ptr<const Principal> principal;  // Null if its certificate is no longer trusted.
  std::shared_ptr<const Rules> rules;          // Keeps `grants` valid.
  Grants grants;
  std::shared_ptr<Account> account;
};

// The outcome of a call, which is already in the metrics and the audit log.
class Answer {
 public:
  Answer(std::unique_ptr<Call> call, absl::Status outcome);
  Answer(Answer&& other) noexcept;
  ~Answer();

  const absl::Status& status() const { return outcome_; }

  // Of a success. The response is encoded straight into size() bytes of the transport's own buffer.
  // They may be secret, so the transport wipes them once they are sent.
  std::size_t size() const { return size_; }
  void EncodeInto(core::MutableBytes buffer) const;

  // Gives back the call's share, since the transport now counts the reply. The call is in flight
  // while the result exists, so the transport keeps that until the reply has been sent.
  Counted HandOver();

 private:
  std::unique_ptr<Call> call_;
  absl::Status outcome_;
  std::size_t size_;
};

// The caller's end of one call, or of one stream. It must exist until Deliver is called.
class Requester {
 public:
  enum class State { kWaiting, kPastDeadline, kGone };

  // Under the rules now in force. Thread-safe.
  virtual std::shared_ptr<const Peer> Identify() = 0;
  // Asked often, on the thread that runs the call, so it must be cheap and take no lock.
  virtual State state() const = 0;
  // Called once for each request that was submitted, on any thread.
  virtual void Deliver(Answer answer) = 0;

 protected:
  ~Requester() = default;
};

}  // namespace mortise::server
