// One connection in the frames of docs/frames.md, with one call or stream at a time, on the
// caller's thread. The PKCS#11 module shares this folder, which so uses no protobuf or Abseil.
#pragma once

#include <sys/types.h>

#include <deque>
#include <string>
#include <string_view>

#include "client/frames/backoff.h"
#include "client/frames/bytes.h"
#include "common/frames.h"

namespace mortise::frames {

// A batch's reply may be larger than its request; the daemon bounds it well below this.
inline constexpr int kMaxReplyBytes = 64 << 20;

enum class Fault {
  kNone,
  kUnreachable,  // Connection::error() says why.
  kNoGreeting,
  kOtherProtocol,
  kClosed,
  kGarbled,
  kTimedOut,
};

// What a daemon did, in words that follow "the daemon". Not for kUnreachable or kTimedOut.
const char* Describe(Fault fault);

// A connected socket that does not block, or -1 with errno set. The path may have any length.
int ConnectSocket(const std::string& path);

struct Frame {
  Kind kind = Kind::kResult;
  int status = 0;  // gRPC's code.
  std::string reason;
  Bytes payload;
};

// After a fault it stays broken. Closing it cancels its call.
class Connection {
 public:
  // Never waits.
  explicit Connection(const std::string& path);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() { CloseSocket(); }

  int error() const { return error_; }
  // Waits for the daemon's greeting, the first time. So no call goes to a daemon that cannot read
  // it.
  Fault Greet(Clock::time_point deadline);

  // Whether the whole frame has left. If not, the daemon cannot act on it, and Receive says why.
  bool Send(Kind kind, std::string_view name, core::ByteView payload, Clock::time_point deadline);
  // The next MESSAGE or RESULT. Frames that arrived before a fault come before it.
  Fault Receive(Frame& frame, Clock::time_point deadline);

  // Whether its last call ended in good order, so that another can follow.
  bool IsIdle() const { return fault_ == Fault::kNone && ended_ && begin_ == end_; }
  bool IsOfThisProcess() const;
  // Whether this process and user made it, and the program has not closed its descriptor.
  bool IsOurs() const;

  // Touches nothing else, so it is safe in a child that was forked in the middle of a call.
  void CloseSocket();

 private:
  bool Await(short events, Clock::time_point deadline);
  void AwaitAndRead(Clock::time_point deadline);
  void Read(int flags);
  // Takes whole frames out of the buffer, and leaves room for the rest of the next.
  void Parse();
  bool IsExpected(const Header& header) const;
  void Consume(std::size_t size);

  int socket_;
  int error_;
  ino_t inode_ = 0;  // A program may close all descriptors, and then reuse the number.
  const pid_t process_;
  const uid_t user_;
  Fault fault_ = Fault::kNone;
  bool greeted_ = false;

  std::uint32_t call_id_ = 0;
  bool ended_ = true;                    // The call's RESULT has arrived.
  std::size_t unanswered_messages_ = 0;  // Bounds what a daemon can make us keep.
  Bytes buffer_;
  std::size_t begin_ = 0, end_ = 0;  // What has been read and not parsed.
  std::deque<Frame> received_;
};

}  // namespace mortise::frames
