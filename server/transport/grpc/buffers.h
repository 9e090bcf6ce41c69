// Messages in gRPC's buffers, which gRPC frees without wiping.
//
// Never keep a grpc::Slice of a received buffer, as ByteBuffer's Dump and TrySingleSlice give.
// Freeing received bytes credits the memory quota, which can wake the quota's reclaimer, and that
// needs an execution context on the thread. In gRPC 1.51 a ByteBuffer sets one up as it lets go of
// its bytes, and a Slice does not: it follows a null pointer if the quota has run out.
#pragma once

#include <grpcpp/support/byte_buffer.h>

#include <cstdlib>
#include <memory>

#include "server/dispatch/requester.h"

namespace mortise::server {

// A request as one run of bytes, for Dispatcher::Submit, which wipes them. A request that came in
// one piece is not copied. One in several is joined, and the pieces are wiped and freed at once.
class ReceivedRequest {
 public:
  // Leaves `buffer` empty, so that its owner may go before this does.
  explicit ReceivedRequest(grpc::ByteBuffer& buffer);

  core::MutableBytes bytes() const { return bytes_; }

 private:
  grpc::ByteBuffer buffer_;
  // From malloc, since the daemon's `delete` would wipe these bytes a second time.
  std::unique_ptr<void, void (*)(void*)> joined_{nullptr, std::free};
  core::MutableBytes bytes_;
};

// The bytes are wiped once gRPC has sent them.
grpc::ByteBuffer EncodeResponse(const Answer& answer);

}  // namespace mortise::server
