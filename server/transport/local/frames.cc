#include "server/transport/local/frames.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "common/frames.h"
#include "server/base/reasons.h"
#include "server/transport/connection.h"
#include "server/transport/exchange.h"

namespace mortise::server {
namespace {

using frames::Header;
using frames::kHeaderSize;
using frames::Kind;

class FrameProtocol final : public Protocol {
 public:
  explicit FrameProtocol(Connection& connection) : connection_(connection) {}
  ~FrameProtocol() override {
    for (const auto& [id, exchange] : exchanges_) exchange->Cancel();
  }

  bool Receive(Dispatcher::Turn& turn, core::MutableBytes bytes) override {
    const std::optional<Buffer> resumed = std::exchange(put_aside_, std::nullopt);
    if (resumed) bytes = resumed->rest();
    paused_ = false;
    if (!greeted_ && !TakeGreeting(bytes)) return false;

    while (greeted_) {
      if (payload_left_ > 0) {
        if (bytes.empty()) break;
        TakePayload(turn, bytes);
        continue;
      }
      if (!FillHead(bytes, kHeaderSize)) break;
      const Header header = Header::Read(head_.data());
      if (const char* fault = FaultOf(header)) return Reject(fault);
      if (!FillHead(bytes, kHeaderSize + header.name_size)) break;
      if (MustWait(header)) {
        PutAside(bytes);
        break;
      }
      head_size_ = 0;
      if (!BeginFrame(turn, header)) return false;
    }
    return true;
  }

  bool IsPaused() const override { return paused_; }
  bool CanResume() const override { return paused_ && !MustWait(Header::Read(head_.data())); }
  bool ProduceOutput() override { return true; }

  std::size_t prefix_size() const override { return kHeaderSize; }

  void Respond(Exchange& exchange, Buffer response, bool last) override {
    const auto size = static_cast<std::uint32_t>(response.rest().size() - kHeaderSize);
    Header{size, exchange.id(), last ? Kind::kResult : Kind::kMessage}.Write(
        response.rest().data());
    connection_.Send(std::move(response));
    if (last) Forget(exchange);
  }

  void End(Exchange& exchange, const absl::Status& status, Counted in_flight) override {
    SendResult(exchange.id(), status, std::move(in_flight));
    Forget(exchange);
  }

 private:
  // A burst of calls must not leave its table behind, which no share counts.
  void Forget(const Exchange& exchange) {
    exchanges_.erase(exchange.id());
    if (exchanges_.empty() && exchanges_.capacity() > 16) exchanges_.rehash(0);
  }

  // Moves bytes to head_ until it has `size` of them. False if there are too few.
  bool FillHead(core::MutableBytes& bytes, std::size_t size) {
    if (head_size_ >= size) return true;
    const std::size_t count = std::min(bytes.size(), size - head_size_);
    std::copy_n(bytes.data(), count, head_.data() + head_size_);
    bytes = bytes.subspan(count);
    return (head_size_ += count) == size;
  }

  bool TakeGreeting(core::MutableBytes& bytes) {
    if (!FillHead(bytes, frames::kGreeting.size())) return true;
    Buffer greeting(connection_.account(), frames::kGreeting.size());
    core::Copy(core::AsBytes(frames::kGreeting), greeting.rest());
    connection_.Send(std::move(greeting));
    greeted_ = core::AsText({head_.data(), std::exchange(head_size_, 0)}) == frames::kGreeting;
    return greeted_;
  }

  static const char* FaultOf(const Header& header) {
    const bool begins = header.kind == Kind::kCall || header.kind == Kind::kOpen;
    const bool has_payload = header.kind == Kind::kCall || header.kind == Kind::kMessage;
    if (header.kind < Kind::kCall || header.kind > Kind::kCancel)
      return "a client has no such kind";
    if (header.call_id == 0) return "its call id is 0";
    if (header.status != 0) return "only a result has a status";
    if (header.name_size > frames::kMaxNameSize) return "its name is too long";
    if (!begins && (header.name_size != 0 || header.timeout_ms != 0)) {
      return "its kind has no name or timeout";
    }
    return !has_payload && header.payload_size != 0 ? "its kind has no payload" : nullptr;
  }

  // Waiting for the last reply to be written holds back a client that does not read.
  bool MustWait(const Header& header) const {
    if (header.kind != Kind::kMessage && header.kind != Kind::kEnd) return false;
    const auto found = exchanges_.find(header.call_id);
    return found != exchanges_.end() && found->second->takes_requests() &&
           (found->second->answering() || connection_.has_output());
  }

  void PutAside(core::ByteView bytes) {
    paused_ = true;
    if (!bytes.empty()) {
      core::Copy(bytes, put_aside_.emplace(connection_.account(), bytes.size()).rest());
    }
  }

  bool BeginFrame(Dispatcher::Turn& turn, const Header& header) {
    payload_left_ = header.payload_size;
    const auto found = exchanges_.find(header.call_id);
    std::shared_ptr<Exchange> exchange = found != exchanges_.end() ? found->second : nullptr;
    if (header.kind == Kind::kCall || header.kind == Kind::kOpen) {
      if (exchange) return Reject("its call id is in use");
      exchange = Open(turn, header);
    }
    if (!exchange) return true;

    if (header.kind == Kind::kCancel) exchange->Cancel();
    if (header.kind == Kind::kEnd) exchange->EndRequests(turn);
    if ((header.kind == Kind::kCall || header.kind == Kind::kMessage) &&
        exchange->takes_requests()) {
      exchange->BeginRequest(turn, header.payload_size);
      if (payload_left_ > 0) receiving_ = std::move(exchange);
    }
    return true;
  }

  std::shared_ptr<Exchange> Open(Dispatcher::Turn& turn, const Header& header) {
    if (exchanges_.size() >= connection_.site().calls_per_connection) {
      SendResult(header.call_id, Error(reason::kOverloaded,
                                       "the connection has too many calls in flight: wait for ",
                                       "some answers, or raise limits.calls_per_connection"));
      return nullptr;
    }
    std::optional<Clock::duration> timeout;
    if (header.timeout_ms != 0) timeout = std::chrono::milliseconds(header.timeout_ms);
    auto exchange = std::make_shared<Exchange>(connection_, header.call_id, timeout);
    exchanges_.emplace(header.call_id, exchange);
    exchange->Open(turn, core::AsText({head_.data() + kHeaderSize, header.name_size}));
    if (exchange->takes_requests() && exchange->streams() != (header.kind == Kind::kOpen)) {
      exchange->Fail(turn, Error(reason::kMalformedRequest,
                                 "a stream begins with OPEN, and a single call with CALL"));
    }
    return exchange;
  }

  void TakePayload(Dispatcher::Turn& turn, core::MutableBytes& bytes) {
    const std::size_t count = std::min(bytes.size(), payload_left_);
    if (receiving_) receiving_->Take(turn, bytes.first(count));
    bytes = bytes.subspan(count);
    payload_left_ -= count;
    if (payload_left_ == 0) receiving_.reset();
  }

  bool Reject(const char* fault) {
    SendResult(0, Error(reason::kBadFrame, "a frame is malformed: ", fault));
    return false;
  }

  void SendResult(std::uint32_t id, const absl::Status& status, Counted in_flight = {}) {
    Header header{0, id, Kind::kResult};
    std::string text;
    if (!status.ok()) {
      const Failure failure(status);
      header.status = failure.code;
      header.name_size = failure.reason.size();
      header.payload_size = failure.message.size();
      text = failure.reason + failure.message;
    }
    Buffer frame(connection_.account(), kHeaderSize + text.size(), std::move(in_flight));
    header.Write(frame.rest().data());
    core::Copy(core::AsBytes(text), frame.rest().subspan(kHeaderSize));
    connection_.Send(std::move(frame));
  }

  Connection& connection_;
  absl::flat_hash_map<std::uint32_t, std::shared_ptr<Exchange>> exchanges_;
  bool greeted_ = false;

  // The frame that is arriving. Its payload is skipped if `receiving_` is null.
  std::array<core::Byte, kHeaderSize + frames::kMaxNameSize> head_{};
  std::size_t head_size_ = 0;
  std::size_t payload_left_ = 0;
  std::shared_ptr<Exchange> receiving_;

  // While paused, head_ has the header that must wait, and this has what was read after it.
  bool paused_ = false;
  std::optional<Buffer> put_aside_;
};

}  // namespace

bool BeginsFrames(core::Byte first) { return first == frames::kGreeting[0]; }

std::unique_ptr<Protocol> NewFrameProtocol(Connection& connection) {
  return std::make_unique<FrameProtocol>(connection);
}

}  // namespace mortise::server
