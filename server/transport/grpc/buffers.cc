#include "server/transport/grpc/buffers.h"

#include <grpcpp/support/proto_buffer_reader.h>

#include <string>
#include <string_view>

#include "core/ct/secret.h"
#include "server/base/reasons.h"

namespace mortise::server {
namespace {

// The reader lends the buffer's own bytes, and takes no reference to them.
template <class Visit>
void ForEachPiece(grpc::ByteBuffer& buffer, Visit visit) {
  grpc::ProtoBufferReader reader(&buffer);
  const void* data = nullptr;
  for (int size = 0; reader.Next(&data, &size);) {
    visit(std::string_view(static_cast<const char*>(data), size));
  }
}

}  // namespace

absl::Status DecodeAndWipe(grpc::ByteBuffer& request, Call& call) {
  if (!request.Valid()) return Error(reason::kMalformedRequest, "there is no request");
  const std::size_t size = request.Length();
  std::string joined;  // Only for a request in several pieces.
  std::string_view whole = joined;
  ForEachPiece(request, [&](std::string_view piece) {
    if (piece.size() == size) {
      whole = piece;
    } else if (!piece.empty()) {
      if (joined.empty()) joined.reserve(size);
      whole = joined.append(piece);
    }
  });
  absl::Status decoded = call.Decode(whole);
  WipeRequest(request);
  return decoded;
}

void WipeRequest(grpc::ByteBuffer& request) {
  if (!request.Valid()) return;
  ForEachPiece(request, [](std::string_view piece) {
    core::WipeMemory(const_cast<char*>(piece.data()), piece.size());
  });
  request.Clear();
}

// The daemon's `delete` wipes. No quota counts these bytes, so a Slice may free them.
grpc::ByteBuffer EncodeResponse(const Message& response) {
  const std::size_t size = response.ByteSizeLong();
  auto* bytes = new std::uint8_t[size];
  response.SerializeWithCachedSizesToArray(bytes);
  const grpc::Slice slice(bytes, size, [](void* p) { delete[] static_cast<std::uint8_t*>(p); });
  return {&slice, 1};
}

}  // namespace mortise::server
