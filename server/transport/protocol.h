// What a way of carrying calls must do: turn bytes into steps of Exchanges, and answers into bytes.
// grpc/ and local/ each have one. It makes no decision about a call.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "server/dispatch/dispatcher.h"
#include "server/transport/buffer.h"

namespace mortise::server {

class Connection;
class Exchange;

// What a caller is told of a failure.
struct Failure {
  explicit Failure(const absl::Status& status);

  int code;
  std::string reason;
  std::string message;  // Printable, and short.
};

// All of these run under the connection's lock. Destroying it cancels its exchanges.
class Protocol {
 public:
  virtual ~Protocol() = default;

  // Takes all of the bytes, which may be none if CanResume. False ends the connection, after one
  // try to send what is waiting.
  virtual bool Receive(Dispatcher::Turn& turn, core::MutableBytes bytes) = 0;
  // Whether it has put input aside, and wants no more from the socket for now.
  virtual bool IsPaused() const = 0;
  // Whether it can go on with input that it has put aside.
  virtual bool CanResume() const = 0;
  // Asked when all that it gave to Connection::Send has been written. False ends the connection.
  virtual bool ProduceOutput() = 0;
  // The daemon is about to close the connection.
  virtual void AnnounceClose() {}

  // How many bytes at the start of a response's buffer are left for the protocol to fill in.
  virtual std::size_t prefix_size() const = 0;
  // If `last`, the exchange has also ended well.
  virtual void Respond(Exchange& exchange, Buffer response, bool last) = 0;
  virtual void End(Exchange& exchange, const absl::Status& status, Counted in_flight) = 0;
};

// Chooses by a connection's first byte.
using ProtocolChooser = std::function<std::unique_ptr<Protocol>(Connection&, core::Byte first)>;

}  // namespace mortise::server
