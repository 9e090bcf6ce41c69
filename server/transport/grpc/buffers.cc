#include "server/transport/grpc/buffers.h"

#include <grpcpp/support/proto_buffer_reader.h>

#include <new>

#include "core/ct/secret.h"

namespace mortise::server {
namespace {

// The reader lends the buffer's own bytes, and takes no reference to them.
template <class Visit>
void ForEachPiece(grpc::ByteBuffer& buffer, Visit visit) {
  grpc::ProtoBufferReader reader(&buffer);
  const void* data = nullptr;
  for (int size = 0; reader.Next(&data, &size);) {
    if (size > 0)
      visit(core::MutableBytes(static_cast<core::Byte*>(const_cast<void*>(data)), size));
  }
}

}  // namespace

ReceivedRequest::ReceivedRequest(grpc::ByteBuffer& buffer) {
  buffer_.Swap(&buffer);
  const std::size_t size = buffer_.Length();
  std::size_t copied = 0;
  ForEachPiece(buffer_, [&](core::MutableBytes piece) {
    if (piece.size() == size) {
      bytes_ = piece;
      return;
    }
    if (!joined_) {
      joined_.reset(std::malloc(size));
      if (!joined_) throw std::bad_alloc();
      bytes_ = {static_cast<core::Byte*>(joined_.get()), size};
    }
    core::Copy(piece, bytes_.subspan(copied));
    core::WipeBytes(piece);
    copied += piece.size();
  });
  if (joined_) buffer_.Clear();
}

// The daemon's `delete` wipes. No quota counts these bytes, so a Slice may free them.
grpc::ByteBuffer EncodeResponse(const Answer& answer) {
  auto* bytes = new core::Byte[answer.size()];
  answer.EncodeInto({bytes, answer.size()});
  const grpc::Slice slice(bytes, answer.size(),
                          [](void* block) { delete[] static_cast<core::Byte*>(block); });
  return {&slice, 1};
}

}  // namespace mortise::server
