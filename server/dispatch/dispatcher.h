// A caller, a method and a request's bytes go in, and an Answer comes out.
//
// Rules, rates, limits, the seal, decoding, queues, the audit log and metrics are all applied in
// here. A transport only names the caller and moves bytes, so none of them can differ by transport.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <memory>
#include <variant>

#include "server/base/counted.h"
#include "server/config/config.h"
#include "server/dispatch/call.h"
#include "server/dispatch/queues.h"
#include "server/dispatch/requester.h"
#include "server/dispatch/router.h"

namespace mortise::server {

// Thread-safe. It must outlive every Answer and every Stream.
class Dispatcher {
 public:
  // An open stream of requests to one method. It counts against limits.streams while it exists.
  class Stream {
    friend class Dispatcher;
    Stream(Requester& requester, const Method& method, Counted place)
        : requester_(requester), method_(method), place_(std::move(place)) {}

    Requester& requester_;
    const Method& method_;
    Counted place_;
  };

  Dispatcher(const Router& router, const Published<Rules>& rules, keystore::SealState& seal_state,
             AuditLog& audit, const Limits& limits, std::size_t processors);

  // Takes one call. It never waits: a quick call runs on this thread, and a slow one in a queue.
  // The request is wiped, and its memory is the transport's again once this returns.
  void Submit(Requester& requester, const Method& method, core::MutableBytes request);

  // For a method that is `streaming`. Returns the stream, or the refusal to send.
  std::variant<Stream, Answer> OpenStream(Requester& requester, const Method& method);
  // Takes the stream's next request, as above. To keep the answers in order, submit it only after
  // the last one has been answered. An Answer that is a failure ends the stream.
  void Submit(const Stream& stream, core::MutableBytes request);

  // Refuses requests from now on, and waits until every Answer has been sent or `patience` has
  // passed. The calls that are left then give up at their next chance.
  void Drain(std::chrono::milliseconds patience);

  const Router& router() const { return router_; }
  const CallCounts& counts() const { return environment_.counts; }
  std::size_t calls_in_flight() const { return environment_.calls_in_flight; }
  std::size_t open_streams() const { return open_streams_; }
  std::size_t waiting_in(Queue queue) { return queues_[queue].waiting(); }

 private:
  void Start(std::unique_ptr<Call> call, absl::Status admitted, core::MutableBytes request);
  void Enqueue(std::unique_ptr<Call> call);
  void Run(std::unique_ptr<Call> call);

  const Router& router_;
  const std::size_t max_streams_;
  CallEnvironment environment_;
  std::atomic<std::size_t> open_streams_ = 0;
  std::atomic<bool> draining_ = false;
  WorkQueues queues_;  // Last, since its threads use all the rest.
};

}  // namespace mortise::server
