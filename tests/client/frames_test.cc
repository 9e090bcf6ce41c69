// The library in frames, against a stand-in daemon that misbehaves as each test tells it to.
#include "common/frames.h"

#include <gmock/gmock.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <random>
#include <thread>

#include "client/client.h"

namespace mortise::client {
namespace {

using frames::Header;
using frames::Kind;

// The stand-in's end of one connection.
struct Peer {
  std::string Read(std::size_t size) const {
    std::string bytes(size, '\0');
    const ssize_t got = size == 0 ? 0 : recv(fd, bytes.data(), size, MSG_WAITALL);
    return got == static_cast<ssize_t>(size) ? bytes : "";
  }
  void Write(std::string_view bytes) const { send(fd, bytes.data(), bytes.size(), MSG_NOSIGNAL); }
  void Greet() const { Write(Read(frames::kGreeting.size())); }

  // False once the client has closed.
  bool Next() {
    const std::string head = Read(frames::kHeaderSize);
    if (head.empty()) return false;
    header = Header::Read(reinterpret_cast<const unsigned char*>(head.data()));
    Read(header.name_size);
    payload = Read(header.payload_size);
    return true;
  }

  std::string Framed(Kind kind, const std::string& body, std::uint8_t status = 0,
                     const std::string& reason = "") const {
    unsigned char head[frames::kHeaderSize];
    Header{static_cast<std::uint32_t>(body.size()), header.call_id, kind, status,
           static_cast<std::uint16_t>(reason.size())}
        .Write(head);
    return std::string(head, head + sizeof head) + reason + body;
  }
  std::string Secret(const std::string& secret) const {
    v1::AgreeResponse response;
    response.set_secret(secret);
    return Framed(Kind::kResult, response.SerializeAsString());
  }
  // Answers Agree with the key's name.
  void Echo() const {
    v1::AgreeRequest request;
    request.ParseFromString(payload);
    Write(Secret(request.key().name()));
  }
  void Overloaded() const { Write(Framed(Kind::kResult, "busy", 8, "OVERLOADED")); }

  int fd;
  int number;  // Of the connection, from 0.
  Header header{};
  std::string payload{};
};

class FramesTest : public testing::Test {
 protected:
  FramesTest() {
    EXPECT_NE(mkdtemp(folder_.data()), nullptr);
    options_.address = "unix:" + folder_ + "/socket";
    options_.reconnect_timeout = absl::ZeroDuration();
  }
  ~FramesTest() override {
    shutdown(listener_, SHUT_RDWR);
    if (acceptor_.joinable()) acceptor_.join();
    close(listener_);
    std::filesystem::remove_all(folder_);
  }

  // Runs `script` for each connection, and then closes that.
  Client Serve(const std::function<void(Peer&)>& script) {
    sockaddr_un address{AF_UNIX, {}};
    (folder_ + "/socket").copy(address.sun_path, sizeof address.sun_path - 1);
    EXPECT_EQ(bind(listener_, reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
    EXPECT_EQ(listen(listener_, 64), 0);
    acceptor_ = std::thread([this, script] {
      std::vector<std::thread> threads;
      for (int fd = 0; (fd = accept(listener_, nullptr, nullptr)) >= 0;) {
        threads.emplace_back([&, peer = Peer{fd, accepted_++}]() mutable {
          script(peer);
          close(peer.fd);
          ++closed_;
        });
      }
      for (std::thread& thread : threads) thread.join();
    });
    return Client::Create(options_).value();
  }

  static void EchoAll(Peer& peer) {
    for (peer.Greet(); peer.Next();) peer.Echo();
  }

  static v1::AgreeRequest Change() {
    v1::AgreeRequest request;
    request.set_store_as("derived");
    return request;
  }

  std::string folder_ = "/tmp/mortise-frames-XXXXXX";
  Options options_;
  const int listener_ = socket(AF_UNIX, SOCK_STREAM, 0);
  std::thread acceptor_;
  std::atomic<int> accepted_ = 0, closed_ = 0, calls_ = 0;
};

TEST_F(FramesTest, ThreadsGetTheirOwnAnswersOverABoundedNumberOfConnections) {
  options_.max_connections = 3;
  const Client client = Serve(EchoAll);
  std::vector<std::thread> threads(12);
  for (std::size_t t = 0; t < threads.size(); ++t) {
    threads[t] = std::thread([&, name = std::string(1 + t * t * 3000, 'k')] {
      for (int i = 0; i < 10; ++i) EXPECT_TRUE(client.Agree(name, "").value_or("") == name);
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_LE(accepted_, 3);
}

TEST_F(FramesTest, AForkedChildMakesItsOwnConnection) {
  const Client client = Serve(EchoAll);
  EXPECT_EQ(client.Agree("before", "").value(), "before");
  const pid_t child = fork();
  if (child == 0) _exit(client.Agree("child", "").value_or("") == "child" ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(client.Agree("after", "").value(), "after");
  EXPECT_EQ(accepted_, 2);
}

TEST_F(FramesTest, AChangeIsSentAgainIfItsConnectionClosedWhileIdle) {
  const Client client = Serve([](Peer& peer) {
    peer.Greet();
    if (peer.Next()) peer.Echo();
  });
  for (int i = 1; i <= 3; ++i) {
    EXPECT_EQ(client.Call(Change()).status(), absl::OkStatus());
    while (closed_ < i) std::this_thread::yield();
  }
}

TEST_F(FramesTest, OnlyARepeatableCallIsSentAgainAfterItsReplyIsLost) {
  const Client client = Serve([&](Peer& peer) {
    peer.Greet();
    if (peer.Next() && ++calls_ == 3) peer.Echo();
  });
  EXPECT_EQ(Reason(client.Call(Change()).status()), kOutcomeUnknown);
  EXPECT_EQ(calls_, 1);
  EXPECT_EQ(client.Agree("again", "").value(), "again");
}

TEST_F(FramesTest, ALateCallIsCancelledByClosingItsConnection) {
  const Client client = Serve([](Peer& peer) {
    for (peer.Greet(); peer.Next();) EXPECT_LE(peer.header.timeout_ms, 300U);
  });
  EXPECT_TRUE(absl::IsDeadlineExceeded(client.Call(Change(), absl::Milliseconds(300)).status()));
  while (closed_ < accepted_) std::this_thread::yield();
}

TEST_F(FramesTest, AnyCallBacksOffWhileOverloaded) {
  const Client client = Serve([&](Peer& peer) {
    for (peer.Greet(); peer.Next();) ++calls_ % 4 == 0 ? peer.Echo() : peer.Overloaded();
  });
  EXPECT_EQ(client.Call(Change()).status(), absl::OkStatus());
  EXPECT_EQ(calls_, 4);
  options_.back_off = false;
  EXPECT_EQ(Reason(Client::Create(options_)->Call(Change()).status()), "OVERLOADED");
  EXPECT_EQ(calls_, 5);
}

TEST_F(FramesTest, ALastingOverloadIsReportedEvenIfTheRequestIsNeverRead) {
  const Client client = Serve([](Peer& peer) {
    peer.Greet();
    peer.header.call_id = 1;
    peer.Read(frames::kHeaderSize);
    peer.Overloaded();
  });
  v1::AgreeRequest request = Change();
  request.mutable_peer()->set_encoded(std::string(2 << 20, 'x'));
  EXPECT_EQ(Reason(client.Call(request, absl::Seconds(2)).status()), "OVERLOADED");
}

TEST_F(FramesTest, NamesADaemonThatIsOlder) {
  const Client client = Serve([](Peer& peer) {
    if (peer.number == 0) peer.Write({"\0\0\0\4\0\0\0\0\0", 9});  // HTTP/2's SETTINGS.
  });
  for (const std::string_view reason : {kWrongVersion, kConnectionFailed}) {
    const absl::Status status = client.Call(Change()).status();
    EXPECT_EQ(Reason(status), reason);
    EXPECT_THAT(std::string(status.message()), testing::ContainsRegex("older.*upgrade or restart"));
  }
}

TEST_F(FramesTest, APipelineSendsFarAheadAndResendsWhatAnOverloadLeftUnanswered) {
  const Client client = Serve([&](Peer& peer) {
    peer.Greet();
    for (int answered = 0; peer.Next() && peer.header.kind != Kind::kEnd;) {
      v1::PipelineRequest request;
      if (peer.header.kind != Kind::kMessage || !request.ParseFromString(peer.payload)) continue;
      if (answered++ == 5) return peer.Overloaded();
      ++calls_;
      v1::PipelineResponse response;
      response.add_results()->mutable_mac()->set_mac(request.operations(0).mac().message());
      peer.Write(peer.Framed(Kind::kMessage, response.SerializeAsString()));
    }
  });
  const std::unique_ptr<Pipeline> pipeline = client.OpenPipeline().value();
  const auto message = [](int i) { return std::string(300'000, static_cast<char>(i)); };
  for (int i = 0; i < 12; ++i) {
    v1::PipelineRequest batch;
    batch.add_operations()->mutable_mac()->set_message(message(i));
    ASSERT_EQ(pipeline->Send(batch), absl::OkStatus());
  }
  for (int i = 0; i < 12; ++i) {
    ASSERT_TRUE(pipeline->Receive().value().results(0).mac().mac() == message(i)) << i;
  }
  EXPECT_EQ(calls_, 12);
  EXPECT_TRUE(absl::IsFailedPrecondition(pipeline->Receive().status()));
}

// Each reply comes in random pieces. A whole one is understood, one that is cut short or has a
// damaged id, kind or status is an error, and random bytes do no harm.
TEST_F(FramesTest, SurvivesDamagedReplies) {
  enum Damage { kWhole, kCutShort, kHeader, kNoise, kDamages };
  const auto secret = [](int round) { return std::string(1 + round * 37 % 20'000, 's'); };
  Serve([&](Peer& peer) {
    std::mt19937 random(peer.number);
    peer.Greet();
    if (!peer.Next()) return;
    std::string reply = peer.Secret(secret(peer.number));
    const int damage = peer.number % kDamages;
    if (damage == kCutShort) reply.resize(random() % reply.size());
    if (damage == kHeader) {
      char& byte = reply[4 + random() % 6];
      byte = static_cast<char>(byte ^ (1 + random() % 255));
    }
    for (int i = 0; damage == kNoise && i < 3; ++i) {
      reply[1 + random() % 19] = static_cast<char>(random());
    }
    for (std::string_view rest = reply; !rest.empty();) {
      const std::string_view piece = rest.substr(0, 1 + random() % (random() % 2 ? 9 : 9000));
      peer.Write(piece);
      rest.remove_prefix(piece.size());
    }
  });
  for (int round = 0; round < 400; ++round) {
    const auto response = Client::Create(options_)->Call(Change());
    ASSERT_EQ(accepted_, round + 1);
    if (round % kDamages == kWhole) {
      ASSERT_TRUE(response.ok() && response->secret() == secret(round)) << round;
    } else if (round % kDamages != kNoise) {
      ASSERT_FALSE(response.ok()) << round;
    }
  }
}

}  // namespace
}  // namespace mortise::client
