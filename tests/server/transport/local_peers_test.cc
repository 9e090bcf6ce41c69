#include "server/transport/local_peers.h"

#include <gtest/gtest.h>
#include <sys/socket.h>

#include <random>

#include "server/transport/connections.h"

namespace mortise::server {
namespace {

Descriptor NewSocket() { return Descriptor(socket(AF_UNIX, SOCK_STREAM, 0)); }

absl::StatusOr<Descriptor> Connect(LocalPeers& peers, uid_t user, bool known = true) {
  return peers.Adopt(NewSocket(), {user, {}}, {{}, Concat(user), false}, known);
}

// A call may ask about its number at any time after its connection has closed.
TEST(LocalPeersTest, ANumberKeepsItsCallerForEver) {
  LocalPeers peers(200, 400);
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp)
  std::vector<Descriptor> open(8);
  std::map<int, uid_t> seen;
  for (int i = 0; i < 2000; ++i) {
    const uid_t user = random() % 5;
    Descriptor connection = Connect(peers, user).value();
    ASSERT_EQ(seen.emplace(connection.number(), user).first->second, user);
    open[random() % open.size()] = std::move(connection);
  }
  for (const auto& [number, user] : seen) EXPECT_EQ(peers.Find(number)->name, Concat(user));
  EXPECT_LE(seen.size(), 5 * (open.size() + 1));
  for (const int number : {-1, 3, 399, 400}) EXPECT_EQ(peers.Find(number), nullptr);
}

TEST(LocalPeersTest, StrangersCannotUseUpTheNumbers) {
  LocalPeers peers(200, 204);
  EXPECT_TRUE(Connect(peers, 1, false).ok());
  EXPECT_TRUE(Connect(peers, 2, false).ok());
  EXPECT_FALSE(Connect(peers, 3, false).ok());
  EXPECT_TRUE(Connect(peers, 4).ok());
  EXPECT_TRUE(Connect(peers, 5).ok());
  EXPECT_FALSE(Connect(peers, 6).ok());
  EXPECT_TRUE(Connect(peers, 4).ok());
}

TEST(ConnectionsTest, CountsOnlyWhatIsStillOpen) {
  Connections connections(2);
  Descriptor first = NewSocket();
  const Descriptor second = NewSocket();
  EXPECT_TRUE(connections.Admit(first, {1, 1}));
  EXPECT_FALSE(connections.Admit(second, {1, 1}));
  EXPECT_TRUE(connections.Admit(second, {2, 1}));
  EXPECT_FALSE(connections.Admit(NewSocket(), {3, 1}));

  const int number = first.number();
  first = Descriptor();
  const Descriptor successor = NewSocket();
  ASSERT_EQ(successor.number(), number);
  EXPECT_EQ(connections.CountOpen(), 1U);
  EXPECT_TRUE(connections.Admit(successor, {1, 1}));
}

}  // namespace
}  // namespace mortise::server
