// Small conveniences over the operating system.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <string>
#include <system_error>
#include <utility>

#include "common/descriptor.h"
#include "server/base/reasons.h"

namespace mortise::server {

using common::Descriptor;

// The pieces, followed by what errno says.
template <class... Pieces>
absl::Status SystemError(const Pieces&... pieces) {
  const std::string cause = std::generic_category().message(errno);
  return Error(reason::kSystemError, pieces..., ": ", cause);
}

// Reads a config or certificate file, of 4 MiB at most.
absl::StatusOr<std::string> ReadSmallFile(const std::string& path);

// How many processors this process may run on.
std::size_t ProcessorCount();

// Tells the scheduler what the calling thread is for.
enum class ThreadRole {
  kLightCalls,  // Asks for short time slices, which lets it preempt others when it wakes.
  kStore,       // These ask for long ones, which lets any thread that wakes preempt them.
  kHeavyWork,   // The last two also have lower priorities.
  kBackground,
};
void SetThreadRole(ThreadRole role);

// Forbids core dumps and tracing by the same user, takes all the descriptors and locked memory that
// are allowed, and makes a closed pipe or a file size limit an error instead of a death. Sets up
// data-independent timing and OpenSSL's random numbers. Call before any thread.
absl::Status PrepareProcess();

// Fails if too little memory can be locked to hold keys, and has later shortages logged. Call
// before anything takes secure memory.
absl::Status RequireLockedMemory();

}  // namespace mortise::server
