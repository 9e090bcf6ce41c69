// OpenSSL's random numbers, which serve TLS and the sessions with a TPM.
#pragma once

namespace mortise::server {

// Has OpenSSL draw from host::SystemRandom. Its own generator is in the process's memory, and would
// repeat ephemeral keys and nonces in two copies of a virtual machine. Call before any thread.
void MakeOpenSslUseSystemRandom();

}  // namespace mortise::server
