// Calls as gRPC, on nghttp2's HTTP/2.
//
// The gRPC library is not used here, because it buffers all callers' messages under one quota, and
// makes room by cancelling calls of its own choosing. Here each byte is counted against its caller
// before it is let in.
#pragma once

#include <memory>

#include "server/transport/protocol.h"

namespace mortise::server {

std::unique_ptr<Protocol> NewGrpcProtocol(Connection& connection);

}  // namespace mortise::server
