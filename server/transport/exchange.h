// One call or one stream on a connection, from its first byte to its last answer. Both protocols
// drive this same class, so neither can treat a call in its own way.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "server/dispatch/dispatcher.h"
#include "server/transport/standard_services.h"

namespace mortise::server {

class Connection;

// Call it under its connection's lock, unless a function says otherwise. Any step may call the
// protocol's Respond or End before it returns, so the protocol holds a reference while it calls.
class Exchange final : public Requester, public std::enable_shared_from_this<Exchange> {
 public:
  Exchange(Connection& connection, std::uint32_t id, std::optional<Clock::duration> timeout);

  std::uint32_t id() const { return id_; }

  void Open(Dispatcher::Turn& turn, std::string_view path);
  // Whether its requests or its responses are a stream.
  bool streams() const { return streams_; }

  // Whether a request that begins now would be read. If not, its bytes are to be skipped.
  bool takes_requests() const { return takes_requests_; }
  // A stream's next request, or the end of its requests, must wait while this holds.
  bool answering() const { return self_while_answering_ != nullptr; }

  // A request of this size begins. Give all of its bytes to Take, in any pieces.
  void BeginRequest(Dispatcher::Turn& turn, std::size_t size);
  void Take(Dispatcher::Turn& turn, core::MutableBytes piece);
  void EndRequests(Dispatcher::Turn& turn);

  // Ends it with a fault that the protocol has found.
  void Fail(Dispatcher::Turn& turn, const absl::Status& fault);
  // Nobody waits any more. The protocol is still told of the end.
  void Cancel();

  // For a health watch. It takes the lock itself.
  void TellHealth();

 private:
  std::shared_ptr<const Peer> Identify() override;
  State state() const override;
  void Deliver(Answer answer) override;

  void OpenStandard();
  void Submit(Dispatcher::Turn& turn, core::MutableBytes request);
  void AnswerStandard(std::string_view request);
  void RespondWith(std::string_view response, bool last);
  void End(const absl::Status& status, Counted in_flight = {});
  void StopReading();

  const std::shared_ptr<Connection> connection_;
  const std::uint32_t id_;
  const std::optional<Clock::time_point> deadline_;
  std::atomic<bool> cancelled_ = false;

  // One of the dispatcher's methods, or else a standard one.
  const Method* method_ = nullptr;
  StandardMethod standard_{};
  bool streams_ = false;
  bool takes_requests_ = true;
  bool ended_ = false;
  Claim place_;
  Claim standard_bytes_;

  // The request that is arriving.
  std::unique_ptr<Call> call_;
  std::unique_ptr<core::Byte[]> request_;
  std::size_t request_size_ = 0;
  std::size_t missing_ = 0;

  std::shared_ptr<Exchange> self_while_answering_;
  absl::Status fault_after_answer_;

  // Of a health watch.
  std::string watched_service_;
  std::string told_health_;
};

}  // namespace mortise::server
