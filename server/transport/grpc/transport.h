// Carries calls over gRPC. Only this folder includes gRPC's headers.
#pragma once

#include <chrono>
#include <cstddef>
#include <memory>

#include "server/base/system.h"
#include "server/config/config.h"

namespace mortise::server {

struct CallEnvironment;
class Admission;
class WorkQueues;
class Router;

class Transport {
 public:
  struct Parts {
    const Router& router;
    const CallEnvironment& environment;
    Admission& admission;
    WorkQueues& queues;
    Limits limits;
    std::size_t processors;
    // For all connections together. Past it, gRPC closes idle connections and cancels calls.
    std::size_t buffer_bytes = 96 << 20;
  };

  // Serves the router's methods, health and reflection, on the connections that it is given.
  static absl::StatusOr<std::unique_ptr<Transport>> Start(const Parts& parts);
  // Cancels whatever is still in flight.
  virtual ~Transport() = default;

  // These take connections that the admission has admitted.
  virtual void ServeLocal(Descriptor connection) = 0;
  virtual void ServeRemote(Descriptor connection) = 0;

  virtual std::size_t calls_in_flight() const = 0;
  virtual std::size_t open_streams() const = 0;

  // For the health service. A drain ends the serving for good.
  virtual void SetSealed(bool sealed) = 0;
  virtual void SetStale(bool stale) = 0;
  // Whether a thread that reads requests has been free since this was last asked.
  virtual bool TakePulse() = 0;

  // Refuses new calls, and waits until those in flight are answered or `patience` has passed.
  virtual void Drain(std::chrono::seconds patience) = 0;
};

}  // namespace mortise::server
