// A connection's bytes, in the clear or through TLS. Nothing here waits.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "server/access/tls.h"
#include "server/base/system.h"
#include "server/transport/buffer.h"

namespace mortise::server {

class Socket {
 public:
  // How many bytes were moved, 0 if none could be just now. Nothing if the connection has ended.
  using Progress = std::optional<std::size_t>;

  // `tls` is null for a Unix socket.
  Socket(Descriptor descriptor, std::shared_ptr<const TlsMaterial> tls);

  int number() const { return descriptor_.number(); }

  bool handshaking() const { return handshake_material_ != nullptr; }
  // False if it has failed.
  bool ContinueHandshake();
  ClientChain client_chain() const { return ClientChain::Of(tls_.get()); }

  Progress Read(core::MutableBytes room);
  // Writes from the start of these. After 0, the next call must begin with the same bytes.
  Progress Write(core::Span<const Buffer> buffers);

  // TLS can hold bytes that the kernel no longer shows, and can need to write in order to read.
  bool has_unread_bytes() const;
  bool read_needs_write() const { return read_needs_write_; }

  // Makes the event loop find the connection ended.
  void Shutdown() const;
  void Close();

 private:
  Progress TlsProgress(int result, bool reading);

  Descriptor descriptor_;
  std::shared_ptr<const TlsMaterial> handshake_material_;  // Its callbacks use it.
  std::unique_ptr<SSL, void (*)(SSL*)> tls_;
  bool read_needs_write_ = false;
};

}  // namespace mortise::server
