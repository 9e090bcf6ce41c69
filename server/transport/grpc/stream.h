// One gRPC call on an HTTP/2 stream: its headers, and the length before each of its messages.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/transport/exchange.h"
#include "server/transport/protocol.h"

namespace mortise::server {

// A flag for compression, and the message's length.
inline constexpr std::size_t kGrpcPrefixSize = 5;

// What matters of a request's headers.
struct GrpcHeaders {
  void Add(std::string_view name, std::string_view value);

  std::string path;
  std::optional<Clock::duration> timeout;
  bool is_post = false;
  bool is_grpc = false;
  std::size_t size = 0;  // As HTTP/2 counts it.
};

// As the trailer grpc-message wants it. `text` is printable.
std::string PercentEncoded(std::string_view text);

class GrpcStream {
 public:
  GrpcStream(Connection& connection, std::shared_ptr<Exchange> exchange)
      : connection_(connection), exchange_(std::move(exchange)) {}
  GrpcStream(const GrpcStream&) = delete;
  GrpcStream& operator=(const GrpcStream&) = delete;

  Exchange& exchange() const { return *exchange_; }

  // While a stream's last request is being answered, these put their input aside. That is at most
  // HTTP/2's first window, since credit is given only for messages that have been let in.
  void Receive(Dispatcher::Turn& turn, core::MutableBytes data);
  void ReceiveEnd(Dispatcher::Turn& turn);
  bool CanResume() const { return (!put_aside_.empty() || end_put_aside_) && !MustWait(); }
  void Resume(Dispatcher::Turn& turn);

  // How many more bytes the client should be allowed to send now. Often 0.
  std::size_t TakeCredit();

  // What waits to be sent: the responses, and then the trailers once `outcome` is set.
  std::vector<Buffer> responses;
  std::optional<absl::Status> outcome;
  Counted in_flight;
  bool headers_sent = false;

 private:
  bool MustWait() const;
  // Returns what must wait.
  core::MutableBytes Parse(Dispatcher::Turn& turn, core::MutableBytes data);
  void BeginMessage(Dispatcher::Turn& turn);

  Connection& connection_;
  const std::shared_ptr<Exchange> exchange_;
  std::array<core::Byte, kGrpcPrefixSize> prefix_{};
  std::size_t prefix_size_ = 0;
  std::size_t message_left_ = 0;
  std::size_t credit_ = 0;

  std::vector<core::Byte> put_aside_;
  Claim put_aside_claim_;
  bool end_put_aside_ = false;
};

}  // namespace mortise::server
