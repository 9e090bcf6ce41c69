// The floor under every call: frames on a blocking socket, with one read and one write for each.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

namespace mortise::bench {

// One end of a connection that carries one small call at a time. See docs/frames.md.
class FrameSocket {
 public:
  static constexpr char kCall = 1, kResult = 6;

  explicit FrameSocket(int descriptor) : descriptor_(descriptor) {}
  FrameSocket(const FrameSocket&) = delete;
  FrameSocket& operator=(const FrameSocket&) = delete;
  ~FrameSocket() { close(descriptor_); }

  // Either gives a descriptor, or -1.
  static int Connect(const std::string& path) { return Open(path, connect); }
  static int Listen(const std::string& path) {
    const int listener = Open(path, bind);
    return listen(listener, 16) == 0 ? listener : -1;
  }

  // Of call 1. The name and the payload are each under 256 bytes.
  static std::string Frame(char kind, std::string_view name, std::string_view payload) {
    std::string frame(kHeaderBytes, '\0');
    frame[3] = static_cast<char>(payload.size());
    frame[7] = 1;
    frame[8] = kind;
    frame[11] = static_cast<char>(name.size());
    return frame.append(name).append(payload);
  }

  bool Greet() {
    constexpr std::string_view kGreeting("MORTISE\1");
    const ssize_t size = kGreeting.size();
    return Write(kGreeting) && recv(descriptor_, buffer_.data(), size, MSG_WAITALL) == size;
  }

  bool Write(std::string_view bytes) const {
    return send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL) ==
           static_cast<ssize_t>(bytes.size());
  }

  // False if the connection ends first, or if the frame has a status other than OK.
  bool Read() {
    std::size_t have = 0;
    while (have < kHeaderBytes || have < kHeaderBytes + SizeAt(2) + SizeAt(10)) {
      const ssize_t got = read(descriptor_, buffer_.data() + have, buffer_.size() - have);
      if (got <= 0) return false;
      have += got;
    }
    return buffer_[9] == 0;
  }

 private:
  static constexpr std::size_t kHeaderBytes = 16;

  template <class Attach>
  static int Open(const std::string& path, Attach attach) {
    sockaddr_un address{};
    address.sun_family = AF_UNIX;
    path.copy(address.sun_path, sizeof address.sun_path - 1);
    const int descriptor = socket(AF_UNIX, SOCK_STREAM, 0);
    if (attach(descriptor, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0) {
      return descriptor;
    }
    close(descriptor);
    return -1;
  }

  std::size_t SizeAt(std::size_t at) const { return buffer_[at] * 256U + buffer_[at + 1]; }

  int descriptor_;
  std::array<unsigned char, 4096> buffer_{};
};

}  // namespace mortise::bench
