// Carries calls over gRPC. Only this folder includes gRPC's headers.
#pragma once

#include <cstddef>
#include <memory>

#include "server/base/system.h"
#include "server/config/config.h"

namespace mortise::server {

class Admission;
class Dispatcher;

class GrpcTransport {
 public:
  struct Options {
    std::size_t threads;
    std::size_t calls_per_connection = Limits().calls_per_connection;
    // For all connections together. Past it, gRPC closes idle connections and cancels calls.
    std::size_t buffer_bytes = 96 << 20;
  };

  // Serves the dispatcher's methods, health and reflection, on the connections that it is given.
  static absl::StatusOr<std::unique_ptr<GrpcTransport>> Start(Dispatcher& dispatcher,
                                                              const Admission& admission,
                                                              const Options& options);
  // Cancels the calls that are still in flight, and waits for the dispatcher to let go of them.
  virtual ~GrpcTransport() = default;

  // These take connections that Admission has let in.
  virtual void ServeLocal(Descriptor connection) = 0;
  virtual void ServeRemote(Descriptor connection) = 0;

  // For the health service.
  virtual void SetSealed(bool sealed) = 0;
  virtual void SetStale(bool stale) = 0;
  virtual void SetStopping() = 0;
  // Whether a thread that reads requests has been free since this was last asked.
  virtual bool TakePulse() = 0;
};

}  // namespace mortise::server
