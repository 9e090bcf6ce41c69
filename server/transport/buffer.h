// Bytes on their way to a caller, and counted against that caller's share until they have gone.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "core/ct/bytes.h"
#include "server/base/counted.h"
#include "server/dispatch/shares.h"

namespace mortise::server {

// The daemon's `delete` wipes the bytes.
class Buffer {
 public:
  Buffer(Account& account, std::size_t size, Counted call = {})
      : in_flight(std::move(call)),
        bytes_(new core::Byte[size]),
        rest_(bytes_.get(), size),
        claim_(Claim::Force(account, Resource::kBytes, size + 2 * sizeof(Buffer))) {}

  // What has not been sent yet.
  core::MutableBytes rest() const { return rest_; }
  void Advance(std::size_t count) { rest_ = rest_.subspan(count); }

  Counted in_flight;  // The call that this answers.

 private:
  std::unique_ptr<core::Byte[]> bytes_;
  core::MutableBytes rest_;
  Claim claim_;
};

}  // namespace mortise::server
