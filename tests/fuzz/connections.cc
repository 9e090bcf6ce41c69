// Bytes on several connections to the real transports, with a share of bytes so small that it runs
// out. Afterwards the daemon must answer, and hold nothing for the connections that have closed.
//
// An input's first byte sizes the share. Steps follow, each with a head of four bytes: the
// connection, with kHangUp to close it afterwards; a count of bytes, in two; and how many blocks of
// zeros to send after those bytes, so that a short input can make long messages.
#include <linux/sockios.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <array>
#include <chrono>
#include <thread>

#include "common/frames.h"
#include "mortise/v1/crypto.pb.h"
#include "server/transport/front_door.h"
#include "server/transport/grpc/http2.h"
#include "server/transport/local/frames.h"
#include "tests/fuzz/backend.h"

namespace mortise::test {
namespace {

using keystore::Concat;
using server::Descriptor;

constexpr std::size_t kConnectionCount = 8, kHangUp = 0x80, kZeroBlock = 64;
constexpr std::size_t kLeastBufferBytes = 64 << 10, kBufferStep = 4 << 10;

std::string NetworkOrder(std::size_t value, int bytes) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(value >> (8 * bytes));
  return text;
}

// HTTP/2, as RFC 9113 has it. A connection carries one call, on stream 1.
enum FrameType { kDataFrame = 0, kHeadersFrame = 1, kSettingsFrame = 4 };
constexpr std::size_t kEndStream = 1, kEndHeaders = 4;

std::string FrameHead(FrameType type, std::size_t flags, std::size_t size) {
  return NetworkOrder(size, 3) + NetworkOrder(type, 1) + NetworkOrder(flags, 1) +
         NetworkOrder(type == kSettingsFrame ? 0 : 1, 4);
}

// All that precedes the message's own bytes.
std::string CallOpening(std::string_view path, std::size_t message_size) {
  const std::pair<std::string_view, std::string_view> fields[] = {
      {":method", "POST"},         {":scheme", "http"}, {":path", path},
      {":authority", "localhost"}, {"te", "trailers"},  {"content-type", "application/grpc"}};
  std::string headers;
  for (const auto& [name, value] : fields) {
    headers += Concat(NetworkOrder(name.size(), 2), name, NetworkOrder(value.size(), 1), value);
  }
  return Concat("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", FrameHead(kSettingsFrame, 0, 0),
                FrameHead(kHeadersFrame, kEndHeaders, headers.size()), headers,
                FrameHead(kDataFrame, 0, 5), NetworkOrder(message_size, 5));
}

std::unique_ptr<server::Protocol> AnyProtocol(server::Connection& connection, core::Byte first) {
  return server::BeginsFrames(first) ? server::NewFrameProtocol(connection)
                                     : server::NewGrpcProtocol(connection);
}

class Front {
 public:
  Front(Backend& backend, std::size_t share_bytes)
      : shares_({}, share_bytes),
        dispatcher_(backend.router, backend.rules, backend.store->seal_state(), backend.audit,
                    shares_, /*processors=*/1),
        door_(*server::FrontDoor::Start(dispatcher_, nullptr, AnyProtocol, {}, /*processors=*/1)) {
    door_->standard_services().SetSealed(false);
  }

  Descriptor Connect() {
    int ends[2];
    Insist(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends) == 0);
    door_->ServeLocal(Descriptor(ends[1]));
    return Descriptor(ends[0]);
  }

  bool HoldsNothing() const {
    for (std::size_t i = 0; i < server::kResourceCount; ++i) {
      if (shares_.total(static_cast<server::Resource>(i)) != 0) return false;
    }
    return dispatcher_.calls_in_flight() == 0;
  }

 private:
  server::Shares shares_;
  server::Dispatcher dispatcher_;
  const std::unique_ptr<server::FrontDoor> door_;
};

// Gives the transport a moment to read them, so that steps take effect in their order.
void SendBytes(const Descriptor& connection, std::string_view bytes) {
  if (send(connection.number(), bytes.data(), bytes.size(), MSG_NOSIGNAL) < 0) return;
  int unread = 0;
  for (int turn = 0; turn < 200; ++turn) {
    if (ioctl(connection.number(), SIOCOUTQ, &unread) != 0 || unread == 0) return;
    std::this_thread::sleep_for(std::chrono::microseconds(20));
  }
}

bool AnswersForHealth(Front& front) {
  const Descriptor connection = front.Connect();
  SendBytes(connection,
            CallOpening("/grpc.health.v1.Health/Check", 0) + FrameHead(kDataFrame, kEndStream, 0));
  const std::string serving = NetworkOrder(2, 5) + "\x08\x01";
  std::string reply;
  for (pollfd wait{connection.number(), POLLIN, 0}; reply.find(serving) == std::string::npos;) {
    char piece[1024];
    if (poll(&wait, 1, /*milliseconds*/ 50'000) != 1) return false;
    const ssize_t size = read(connection.number(), piece, sizeof piece);
    if (size <= 0) return false;
    reply.append(piece, size);
  }
  return true;
}

bool FuzzConnections(std::string_view input) {
  keystore::AllAlgorithms();  // So that the table outlives the backend.
  static Backend backend;
  Front front(backend, kLeastBufferBytes + kBufferStep * TakeByte(input));
  const bool has_steps = !input.empty();

  std::array<Descriptor, kConnectionCount> connections;
  while (!input.empty()) {
    const std::size_t control = TakeByte(input), high = TakeByte(input), low = TakeByte(input);
    const std::string zeros(kZeroBlock * TakeByte(input), '\0');
    Descriptor& connection = connections[control % kConnectionCount];
    if (!connection.valid()) connection = front.Connect();
    SendBytes(connection, Take(input, std::min(high << 8 | low, input.size())) + zeros);
    if ((control & kHangUp) != 0) connection = Descriptor();
  }
  for (Descriptor& connection : connections) connection = Descriptor();

  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(50);
  while (!front.HoldsNothing()) {
    Insist(std::chrono::steady_clock::now() < deadline);
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
  Insist(AnswersForHealth(front));
  return has_steps;
}

std::string StepOf(std::size_t control, const std::string& bytes, std::size_t zero_blocks = 0) {
  return NetworkOrder(control, 1) + NetworkOrder(bytes.size(), 2) + NetworkOrder(zero_blocks, 1) +
         bytes;
}

// Each connection sends a message in three frames. Some fall silent or leave before the last.
std::string SeedOfCalls(std::size_t buffer_steps, std::string_view path, std::size_t blocks) {
  constexpr std::size_t kFrames = 3;
  const std::size_t frame_size = blocks * kZeroBlock;
  v1::MacRequest request;
  request.mutable_message()->resize(kFrames * frame_size);
  const std::string message = request.SerializeAsString();
  const std::string head = message.substr(0, message.size() - kFrames * frame_size);

  std::string seed = NetworkOrder(buffer_steps, 1);
  for (std::size_t i = 0; i < kConnectionCount; ++i) {
    seed +=
        StepOf(i, CallOpening(path, message.size()) + FrameHead(kDataFrame, 0, head.size()) + head);
    for (std::size_t frame = 1; frame <= kFrames; ++frame) {
      const std::size_t flags = frame == kFrames ? kEndStream : 0;
      const bool stops = i % 3 == 1 && frame == kFrames - 1;
      seed += StepOf(stops && i % 2 == 0 ? i | kHangUp : i,
                     FrameHead(kDataFrame, flags, frame_size), blocks);
      if (stops) break;
    }
  }
  return seed;
}

std::string FrameOf(frames::Kind kind, std::uint32_t id, std::string_view name, std::size_t size) {
  std::string header(frames::kHeaderSize, '\0');
  frames::Header{static_cast<std::uint32_t>(size), id, kind, 0,
                 static_cast<std::uint16_t>(name.size())}
      .Write(core::AsMutableBytes(header).data());
  return Concat(header, name);
}

// Every kind of frame. The zeros make the second call's payload.
std::string SeedOfFrames(std::size_t buffer_steps, std::string_view stream, std::size_t blocks) {
  using frames::Kind;
  constexpr std::string_view kRandom = "/mortise.v1.CryptoService/GenerateRandom";
  std::string seed = NetworkOrder(buffer_steps, 1);
  for (std::size_t i = 0; i < kConnectionCount; ++i) {
    seed +=
        StepOf(i,
               Concat(frames::kGreeting, FrameOf(Kind::kCall, 1, kRandom, 4), "\x08\x80\x80\x04",
                      FrameOf(Kind::kCall, 2, kRandom, blocks * kZeroBlock)),
               blocks);
    seed += StepOf(i % 4 == 3 ? i | kHangUp : i,
                   Concat(FrameOf(Kind::kOpen, 3, stream, 0), FrameOf(Kind::kMessage, 3, "", 0),
                          FrameOf(Kind::kMessage, 3, "", 0),
                          FrameOf(i % 2 == 0 ? Kind::kEnd : Kind::kCancel, 3, "", 0)));
  }
  return seed;
}

std::vector<std::string> ConnectionSeeds() {
  std::vector<std::string> seeds;
  for (const char* path : {"/mortise.v1.CryptoService/Mac", "/mortise.v1.CryptoService/Pipeline",
                           "/grpc.health.v1.Health/Watch",
                           "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo"}) {
    for (const std::size_t buffer_steps : {0, 255}) {
      for (const std::size_t blocks : {1, 80, 255}) {
        seeds.push_back(SeedOfCalls(buffer_steps, path, blocks));
        seeds.push_back(SeedOfFrames(buffer_steps, path, blocks));
      }
    }
  }
  return seeds;
}

}  // namespace

const FuzzTarget kConnections{"connections", ConnectionSeeds, FuzzConnections};

}  // namespace mortise::test
