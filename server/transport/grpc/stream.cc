#include "server/transport/grpc/stream.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "absl/strings/str_replace.h"
#include "core/ct/secret.h"
#include "server/base/reasons.h"
#include "server/transport/connection.h"

namespace mortise::server {
namespace {

// Up to eight digits and a unit. Nothing if it is malformed, or too far off to matter.
std::optional<Clock::duration> ParseGrpcTimeout(std::string_view text) {
  using std::chrono::nanoseconds;
  constexpr std::pair<char, nanoseconds> kUnits[] = {
      {'H', std::chrono::hours(1)},        {'M', std::chrono::minutes(1)},
      {'S', std::chrono::seconds(1)},      {'m', std::chrono::milliseconds(1)},
      {'u', std::chrono::microseconds(1)}, {'n', nanoseconds(1)}};
  constexpr nanoseconds kLongest = std::chrono::hours(24 * 365);
  std::uint32_t count = 0;
  const char* const end = text.data() + text.size();
  const auto [unit, error] = std::from_chars(text.data(), end, count);
  if (error != std::errc() || end - unit != 1) return std::nullopt;
  for (const auto& [letter, length] : kUnits) {
    if (*unit == letter && count <= kLongest / length) return count * length;
  }
  return std::nullopt;
}

}  // namespace

void GrpcHeaders::Add(std::string_view name, std::string_view value) {
  constexpr std::size_t kLongestPath = 255;
  constexpr std::string_view kType = "application/grpc";
  size += name.size() + value.size() + 32;
  if (name == ":path") path = value.substr(0, kLongestPath);
  if (name == ":method") is_post = value == "POST";
  if (name == "content-type") is_grpc = value.substr(0, kType.size()) == kType;
  if (name == "grpc-timeout") timeout = ParseGrpcTimeout(value);
}

// HTTP/2 also forbids a space at either end of a value.
std::string PercentEncoded(std::string_view text) {
  std::string encoded = absl::StrReplaceAll(std::string(text), {{"%", "%25"}});
  if (!encoded.empty() && encoded.back() == ' ') encoded.replace(encoded.size() - 1, 1, "%20");
  if (!encoded.empty() && encoded.front() == ' ') encoded.replace(0, 1, "%20");
  return encoded;
}

// Waiting for the last reply to be sent holds back a client that does not read.
bool GrpcStream::MustWait() const {
  return exchange_->takes_requests() && (exchange_->answering() || !responses.empty());
}

void GrpcStream::Receive(Dispatcher::Turn& turn, core::MutableBytes data) {
  if (put_aside_.empty()) data = Parse(turn, data);
  if (data.empty()) return;
  put_aside_.insert(put_aside_.end(), data.begin(), data.end());
  if (put_aside_.capacity() == put_aside_claim_.amount()) return;
  put_aside_claim_ = Claim::Force(connection_.account(), Resource::kBytes, put_aside_.capacity());
  if (!connection_.account().IsOverdrawn()) return;
  put_aside_ = std::vector<core::Byte>();
  put_aside_claim_ = {};
  exchange_->Fail(turn, connection_.account().Refusal(Resource::kBytes));
}

void GrpcStream::ReceiveEnd(Dispatcher::Turn& turn) {
  end_put_aside_ = !put_aside_.empty() || MustWait();
  if (end_put_aside_) return;
  if (prefix_size_ != 0 && exchange_->takes_requests()) {
    exchange_->Fail(turn, Error(reason::kMalformedRequest, "the call ended inside a message"));
  }
  exchange_->EndRequests(turn);
}

void GrpcStream::Resume(Dispatcher::Turn& turn) {
  const core::MutableBytes rest = Parse(turn, put_aside_);
  const std::size_t size = rest.size();
  std::copy(rest.begin(), rest.end(), put_aside_.begin());
  core::WipeBytes(core::MutableBytes(put_aside_).subspan(size));
  put_aside_.resize(size);
  if (size != 0) return;
  put_aside_ = std::vector<core::Byte>();
  put_aside_claim_ = {};
  if (end_put_aside_) ReceiveEnd(turn);
}

core::MutableBytes GrpcStream::Parse(Dispatcher::Turn& turn, core::MutableBytes data) {
  while (!data.empty() && exchange_->takes_requests()) {
    std::size_t count = 0;
    if (message_left_ > 0) {
      count = std::min(data.size(), message_left_);
      message_left_ -= count;
      exchange_->Take(turn, data.first(count));
    } else if (MustWait()) {
      return data;
    } else {
      count = std::min(data.size(), kGrpcPrefixSize - prefix_size_);
      std::copy_n(data.data(), count, prefix_.data() + prefix_size_);
      prefix_size_ += count;
      if (prefix_size_ == kGrpcPrefixSize) BeginMessage(turn);
    }
    data = data.subspan(count);
  }
  return {};
}

void GrpcStream::BeginMessage(Dispatcher::Turn& turn) {
  prefix_size_ = 0;
  if (prefix_[0] != 0) {
    return exchange_->Fail(turn, Error(reason::kCompressed, "compression is not accepted"));
  }
  for (std::size_t i = 1; i < kGrpcPrefixSize; ++i) message_left_ = message_left_ << 8 | prefix_[i];
  exchange_->BeginRequest(turn, message_left_);
  if (exchange_->takes_requests()) credit_ += kGrpcPrefixSize + message_left_;
}

// Less than this is not worth a frame: the client still has three quarters of its first window.
std::size_t GrpcStream::TakeCredit() {
  constexpr std::size_t kLeastCredit = 16 << 10;
  return credit_ >= kLeastCredit && exchange_->takes_requests() ? std::exchange(credit_, 0) : 0;
}

}  // namespace mortise::server
