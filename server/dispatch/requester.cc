#include "server/dispatch/requester.h"

#include <utility>

#include "server/base/log.h"
#include "server/base/reasons.h"
#include "server/dispatch/call.h"

namespace mortise::server {

Answer::Answer(std::unique_ptr<Call> call, absl::Status outcome)
    : call_(std::move(call)),
      outcome_(std::move(outcome)),
      size_(ok() ? call_->response().ByteSizeLong() : 0) {}

Answer::Answer(Answer&& other) noexcept = default;
Answer::~Answer() = default;

std::string Answer::reason() const { return keystore::ReasonOf(outcome_); }

std::string Answer::message() const {
  // gRPC's clients refuse trailers of over 8 KiB, and would report that in place of the error.
  constexpr std::size_t kLongestMessage = 2048;
  return Printable(MessageOf(outcome_)).substr(0, kLongestMessage);
}

void Answer::EncodeInto(core::MutableBytes buffer) const {
  call_->response().SerializeWithCachedSizesToArray(buffer.first(size_).data());
}

}  // namespace mortise::server
