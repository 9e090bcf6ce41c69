// Tells systemd the daemon's state. sd_notify alone would wait for as long as the socket is full.
#pragma once

#include <string>

namespace mortise::server {

// Thread-safe, and never waits. The first call starts a thread, so block signals before it.
void Notify(std::string state);

// Before the process ends. Waits for a second at most.
void FlushNotices();

}  // namespace mortise::server
