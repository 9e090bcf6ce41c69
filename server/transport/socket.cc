#include "server/transport/socket.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <new>

namespace mortise::server {
namespace {

Socket::Progress ProgressOf(ssize_t result) {
  if (result > 0) return result;
  if (result < 0 && (errno == EAGAIN || errno == EINTR)) return 0;
  return std::nullopt;
}

}  // namespace

Socket::Socket(Descriptor descriptor, std::shared_ptr<const TlsMaterial> tls)
    : descriptor_(std::move(descriptor)),
      handshake_material_(std::move(tls)),
      tls_(nullptr, SSL_free) {
  if (!handshaking()) return;
  tls_.reset(SSL_new(handshake_material_->context()));
  if (!tls_ || SSL_set_fd(tls_.get(), number()) != 1) throw std::bad_alloc();
}

Socket::Progress Socket::TlsProgress(int result, bool reading) {
  const int error = SSL_get_error(tls_.get(), result);
  if (reading) read_needs_write_ = error == SSL_ERROR_WANT_WRITE;
  if (result > 0) return result;
  if (error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE) return 0;
  ERR_clear_error();  // Or the next connection on this thread would take them for its own.
  return std::nullopt;
}

bool Socket::ContinueHandshake() {
  ERR_clear_error();
  const Progress progress = TlsProgress(SSL_accept(tls_.get()), /*reading=*/true);
  if (progress > 0U) handshake_material_.reset();
  return progress.has_value();
}

Socket::Progress Socket::Read(core::MutableBytes room) {
  if (!tls_) return ProgressOf(recv(number(), room.data(), room.size(), 0));
  ERR_clear_error();
  return TlsProgress(SSL_read(tls_.get(), room.data(), static_cast<int>(room.size())), true);
}

Socket::Progress Socket::Write(core::Span<const Buffer> buffers) {
  const core::ByteView first = buffers[0].rest();
  if (tls_) {
    ERR_clear_error();
    return TlsProgress(SSL_write(tls_.get(), first.data(), static_cast<int>(first.size())), false);
  }
  if (buffers.size() == 1) {
    return ProgressOf(send(number(), first.data(), first.size(), MSG_NOSIGNAL));
  }
  std::array<iovec, 128> pieces;
  msghdr message{};
  message.msg_iov = pieces.data();
  message.msg_iovlen = std::min(buffers.size(), pieces.size());
  for (std::size_t i = 0; i < message.msg_iovlen; ++i) {
    pieces[i] = {buffers[i].rest().data(), buffers[i].rest().size()};
  }
  return ProgressOf(sendmsg(number(), &message, MSG_NOSIGNAL));
}

bool Socket::has_unread_bytes() const { return tls_ && SSL_pending(tls_.get()) > 0; }

void Socket::Shutdown() const { shutdown(number(), SHUT_RDWR); }

void Socket::Close() {
  tls_.reset();
  descriptor_ = Descriptor();
}

}  // namespace mortise::server
