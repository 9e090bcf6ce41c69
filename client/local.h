// The library's calls and streams in frames, on a Unix socket. Private to the library.
#pragma once

#include <memory>

#include "client/client.h"
#include "client/frames/pool.h"

namespace mortise::client {

using Message = google::protobuf::MessageLite;

frames::Bytes Serialized(const Message& message);
frames::Clock::time_point DeadlineAfter(absl::Duration timeout);

// Each member is one try. Thread-safe, and a forked child makes its own connections.
class LocalDaemon {
 public:
  explicit LocalDaemon(const Options& options);
  LocalDaemon(const LocalDaemon&) = delete;
  LocalDaemon& operator=(const LocalDaemon&) = delete;
  ~LocalDaemon();

  // A call that may have been run and must not be repeated fails with kOutcomeUnknown.
  absl::Status Call(const Method& method, const Message& request, Message& response,
                    absl::Duration timeout);

  // On a connection of its own.
  absl::StatusOr<std::unique_ptr<Pipeline>> OpenPipeline() const;

 private:
  const Options& options_;
  frames::Pool pool_;
};

}  // namespace mortise::client
