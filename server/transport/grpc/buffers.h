// Messages in gRPC's buffers, which gRPC frees without wiping.
//
// Never keep a grpc::Slice of a received buffer, as ByteBuffer's Dump and TrySingleSlice give.
// Freeing received bytes credits the memory quota, which can wake the quota's reclaimer, and that
// needs an execution context on the thread. In gRPC 1.51 a ByteBuffer sets one up as it lets go of
// its bytes, and a Slice does not: it follows a null pointer if the quota has run out.
#pragma once

#include <grpcpp/support/byte_buffer.h>

#include "server/dispatch/call.h"

namespace mortise::server {

// Both leave the buffer empty.
absl::Status DecodeAndWipe(grpc::ByteBuffer& request, Call& call);
void WipeRequest(grpc::ByteBuffer& request);

// The bytes are wiped once gRPC has sent them.
grpc::ByteBuffer EncodeResponse(const Message& response);

}  // namespace mortise::server
