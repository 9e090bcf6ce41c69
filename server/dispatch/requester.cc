#include "server/dispatch/requester.h"

#include <utility>

#include "server/dispatch/call.h"

namespace mortise::server {

Answer::Answer(std::unique_ptr<Call> call, absl::Status outcome)
    : call_(std::move(call)),
      outcome_(std::move(outcome)),
      size_(outcome_.ok() ? call_->response().ByteSizeLong() : 0) {}

Answer::Answer(Answer&& other) noexcept = default;
Answer::~Answer() = default;

Counted Answer::HandOver() { return call_->HandOver(); }

void Answer::EncodeInto(core::MutableBytes buffer) const {
  call_->response().SerializeWithCachedSizesToArray(buffer.first(size_).data());
}

}  // namespace mortise::server
