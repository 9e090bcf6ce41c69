// Calls in the frames of docs/frames.md, which Mortise's own clients use on the Unix socket.
#pragma once

#include <memory>

#include "server/transport/protocol.h"

namespace mortise::server {

// HTTP/2 begins with "PRI".
bool BeginsFrames(core::Byte first);
std::unique_ptr<Protocol> NewFrameProtocol(Connection& connection);

}  // namespace mortise::server
