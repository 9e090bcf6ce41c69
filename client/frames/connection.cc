#include "client/frames/connection.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <iterator>
#include <limits>
#include <utility>

namespace mortise::frames {
namespace {

constexpr std::size_t kBufferBytes = 8192;
constexpr int kLastStatus = 16;
// A blocking read ends after this long. Only a call with less time left needs to poll first.
constexpr std::chrono::milliseconds kReadTimeout(250);

ino_t InodeOfSocket(int descriptor) {
  struct stat file{};
  return fstat(descriptor, &file) == 0 && S_ISSOCK(file.st_mode) ? file.st_ino : 0;
}

int MillisecondsUntil(Clock::time_point deadline) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
  return static_cast<int>(
      std::clamp<std::int64_t>(left.count(), 0, std::numeric_limits<int>::max()));
}

void SkipSent(msghdr& message, std::size_t sent) {
  for (; message.msg_iovlen > 0; ++message.msg_iov, --message.msg_iovlen) {
    iovec& part = *message.msg_iov;
    if (sent < part.iov_len) {
      part = {static_cast<char*>(part.iov_base) + sent, part.iov_len - sent};
      return;
    }
    sent -= part.iov_len;
  }
}

}  // namespace

const char* Describe(Fault fault) {
  switch (fault) {
    case Fault::kNoGreeting:
      return "closed the connection without a greeting: see its log, and if it is older than this "
             "client, upgrade or restart it";
    case Fault::kOtherProtocol:
      return "does not speak this client's frames: it is older, or of another release, so upgrade "
             "or restart it";
    case Fault::kGarbled:
      return "sent a malformed frame";
    default:
      return "closed the connection: see its log";
  }
}

int ConnectSocket(const std::string& path) {
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  std::string name = path;
  int handle = -1;
  if (path.size() >= sizeof address.sun_path) {
    handle = open(path.c_str(), O_PATH | O_CLOEXEC);
    if (handle < 0) return -1;
    name = "/proc/self/fd/" + std::to_string(handle);
  }
  name.copy(address.sun_path, name.size());

  const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  const bool connected =
      fd >= 0 && connect(fd, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
  const int error = errno;
  if (handle >= 0) close(handle);
  if (connected) return fd;
  if (fd >= 0) close(fd);
  errno = error;
  return -1;
}

Connection::Connection(const std::string& path)
    : socket_(ConnectSocket(path)),
      error_(socket_ < 0 ? errno : 0),
      process_(getpid()),
      user_(geteuid()) {
  if (socket_ < 0) {
    fault_ = Fault::kUnreachable;
    return;
  }
  inode_ = InodeOfSocket(socket_);
  const timeval timeout{0, std::chrono::microseconds(kReadTimeout).count()};
  if (setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) != 0 ||
      fcntl(socket_, F_SETFL, 0) != 0) {
    error_ = errno;
    fault_ = Fault::kUnreachable;
  }
}

bool Connection::IsOfThisProcess() const { return process_ == getpid(); }

// The daemon knows a caller by who connected. A program that has changed its user must be seen as
// that user now, and not only after the daemon's next restart.
bool Connection::IsOurs() const {
  return IsOfThisProcess() && user_ == geteuid() && InodeOfSocket(socket_) == inode_;
}

void Connection::CloseSocket() {
  if (socket_ >= 0 && InodeOfSocket(socket_) == inode_) close(socket_);
  socket_ = -1;
}

Fault Connection::Greet(Clock::time_point deadline) {
  if (greeted_ || fault_ != Fault::kNone) return fault_;
  buffer_.resize(kBufferBytes);
  // A new socket has room for this. If the daemon has closed it, the read says so.
  send(socket_, kGreeting.data(), kGreeting.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
  while (!greeted_ && fault_ == Fault::kNone) AwaitAndRead(deadline);
  if (fault_ == Fault::kClosed) fault_ = Fault::kNoGreeting;
  return fault_;
}

bool Connection::Send(Kind kind, std::string_view name, core::ByteView payload,
                      Clock::time_point deadline) {
  if (fault_ != Fault::kNone) return false;
  if (kind == Kind::kCall || kind == Kind::kOpen) {
    call_id_ = call_id_ % std::numeric_limits<std::uint32_t>::max() + 1;
    ended_ = false;
  }
  if (kind == Kind::kMessage) ++unanswered_messages_;
  Header header{static_cast<std::uint32_t>(payload.size()), call_id_, kind};
  header.name_size = static_cast<std::uint16_t>(name.size());
  if (kind == Kind::kCall) {
    header.timeout_ms = MillisecondsUntil(deadline);
    if (header.timeout_ms == 0) fault_ = Fault::kTimedOut;
  }
  core::Byte head[kHeaderSize];
  header.Write(head);
  iovec parts[] = {{head, sizeof head},
                   {const_cast<char*>(name.data()), name.size()},
                   {const_cast<core::Byte*>(payload.data()), payload.size()}};
  msghdr message{};
  message.msg_iov = parts;
  message.msg_iovlen = std::size(parts);

  while (fault_ == Fault::kNone && !ended_) {
    const ssize_t sent = sendmsg(socket_, &message, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0 && errno != EAGAIN && errno != EINTR) {
      // What the daemon wrote before it closed is still there to read.
      shutdown(socket_, SHUT_RD);
      while (fault_ == Fault::kNone) AwaitAndRead(deadline);
      break;
    }
    if (sent > 0) SkipSent(message, sent);
    if (message.msg_iovlen == 0) return true;
    // The daemon may not read more until we have read its replies.
    if (Await(POLLIN | POLLOUT, deadline)) Read(MSG_DONTWAIT);
  }
  if (fault_ == Fault::kNone) fault_ = Fault::kClosed;  // Nothing can follow half a frame.
  return false;
}

Fault Connection::Receive(Frame& frame, Clock::time_point deadline) {
  while (received_.empty() && fault_ == Fault::kNone) AwaitAndRead(deadline);
  if (received_.empty()) return fault_;
  frame = std::move(received_.front());
  received_.pop_front();
  return Fault::kNone;
}

bool Connection::Await(short events, Clock::time_point deadline) {
  const int left = MillisecondsUntil(deadline);
  if (left == 0) fault_ = Fault::kTimedOut;
  pollfd ready{socket_, events, 0};
  return left > 0 && poll(&ready, 1, left) > 0;
}

void Connection::AwaitAndRead(Clock::time_point deadline) {
  if (deadline - Clock::now() > kReadTimeout) {
    Read(0);
  } else if (Await(POLLIN, deadline)) {
    Read(MSG_DONTWAIT);
  }
}

void Connection::Read(int flags) {
  const ssize_t size = recv(socket_, buffer_.data() + end_, buffer_.size() - end_, flags);
  if (size > 0) {
    end_ += size;
    Parse();
  } else if (size == 0 || (errno != EAGAIN && errno != EINTR)) {
    fault_ = Fault::kClosed;
  }
}

bool Connection::IsExpected(const Header& header) const {
  if (header.payload_size > kMaxReplyBytes || header.name_size > kMaxNameSize ||
      header.status > kLastStatus) {
    return false;
  }
  const bool is_of_our_call = !ended_ && header.call_id == call_id_;
  if (header.kind == Kind::kMessage) {
    return is_of_our_call && header.status == 0 && unanswered_messages_ > 0;
  }
  return header.kind == Kind::kResult &&
         (is_of_our_call || (header.call_id == 0 && header.status != 0));
}

void Connection::Consume(std::size_t size) {
  core::WipeMemory(buffer_.data() + begin_, size);
  begin_ += size;
}

void Connection::Parse() {
  if (!greeted_) {
    const std::size_t size = std::min(end_, kGreeting.size());
    if (core::AsText({buffer_.data(), size}) != kGreeting.substr(0, size)) {
      fault_ = Fault::kOtherProtocol;
      return;
    }
    if (size < kGreeting.size()) return;
    greeted_ = true;
    Consume(size);
  }
  std::size_t needed = kBufferBytes;
  while (end_ - begin_ >= kHeaderSize && fault_ == Fault::kNone) {
    const Header header = Header::Read(buffer_.data() + begin_);
    if (!IsExpected(header)) {
      fault_ = Fault::kGarbled;
      return;
    }
    const std::size_t size = kHeaderSize + header.name_size + header.payload_size;
    if (end_ - begin_ < size) {
      needed = std::max(needed, size);
      break;
    }
    const core::Byte* name = buffer_.data() + begin_ + kHeaderSize;
    const core::Byte* payload = name + header.name_size;
    received_.push_back({header.kind, header.status, std::string(name, payload),
                         Bytes(payload, payload + header.payload_size)});
    Consume(size);
    if (header.kind == Kind::kMessage) {
      --unanswered_messages_;
    } else {
      ended_ = true;
    }
    if (header.call_id == 0) fault_ = Fault::kClosed;
  }

  // An unfinished frame moves to the front, and a large buffer goes as soon as it has served.
  const std::size_t rest = end_ - begin_;
  if (needed != buffer_.size() || (rest > 0 && begin_ > 0)) {
    Bytes next(needed);
    std::memcpy(next.data(), buffer_.data() + begin_, rest);
    buffer_ = std::move(next);
  }
  begin_ = 0;
  end_ = rest;
}

}  // namespace mortise::frames
