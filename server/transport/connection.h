// One caller's connection: who is behind it, what it has sent, and what waits to be sent to it.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "server/access/tls.h"
#include "server/base/published.h"
#include "server/dispatch/dispatcher.h"
#include "server/transport/lobby.h"
#include "server/transport/protocol.h"
#include "server/transport/socket.h"
#include "server/transport/standard_services.h"

namespace mortise::server {

// What all connections share. A connection uses it only until it has been closed.
struct Site {
  Dispatcher& dispatcher;
  StandardServices& standard_services;
  const Published<TlsMaterial>* tls;  // Null if there is no TCP listener.
  ProtocolChooser choose_protocol;
  std::size_t calls_per_connection;
  Lobby unix_lobby;
  Lobby tls_lobby;
};

// One event loop at a time reads it. Any thread may answer on it, under its lock.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  // Holds the lock while answers are added, and then sends them.
  class Sending {
   public:
    explicit Sending(Connection& connection) : connection_(connection), lock_(connection.mutex_) {}
    ~Sending() {
      if (!connection_.in_turn_) connection_.Flush();
    }

   private:
    Connection& connection_;
    const std::lock_guard<std::mutex> lock_;
  };

  // `principal` is null for TCP, where the handshake tells.
  Connection(Site& site, Descriptor descriptor, std::shared_ptr<const Principal> principal);

  // For event loops. These take the lock.

  // Whether it belongs on the loops that light callers do not share.
  bool IsHeavy(Clock::time_point now) const;
  // Has this epoll instance watch it, in place of any other.
  void MoveTo(int epoll);
  // Reads once, into `room`, and submits the requests that are whole. Answers wait for EndTurn.
  void Receive(Dispatcher::Turn& turn, core::MutableBytes room, bool hung_up);
  // Sends what it can. False once the connection has ended, and must be closed.
  bool EndTurn();
  void Close();

  // For any thread, without the lock.

  std::shared_ptr<const Peer> peer();
  bool has_spoken() const { return has_spoken_; }
  void Shutdown() const { socket_.Shutdown(); }

  // For its protocol and exchanges, under the lock.

  bool is_tls() const { return is_tls_; }
  Site& site() const { return site_; }
  // The caller's, when the connection was last read.
  Account& account() const { return *account_; }
  // Not OK if there was no room for the connection. Each call on it gets this answer.
  const absl::Status& refusal() const { return refusal_; }
  // Null before the first byte, and after Close.
  Protocol* protocol() const { return protocol_.get(); }
  // Claims the memory that a protocol needs for a start, and else refuses the connection.
  void RequireRoom(std::size_t bytes);
  void Send(Buffer buffer) { output_.push_back(std::move(buffer)); }
  bool has_output() const { return !output_.empty(); }

 private:
  Resource kind() const { return is_tls_ ? Resource::kTlsConnections : Resource::kUnixConnections; }
  Lobby& lobby() const { return is_tls_ ? site_.tls_lobby : site_.unix_lobby; }
  void Admit();
  void Refuse(Resource resource);
  void FollowAccount();
  bool FinishHandshake();
  bool ReadAndParse(Dispatcher::Turn& turn, core::MutableBytes room, bool hung_up);
  bool WantsInput() const;
  void Flush();
  bool WriteOutput();
  void UpdateInterest();

  Site& site_;
  Dispatcher& dispatcher_;  // Unlike the site, it outlives every call.
  const bool is_tls_;
  std::atomic<bool> has_spoken_ = false;

  std::mutex peer_mutex_;  // Guards the next block. It is taken last.
  std::shared_ptr<const Principal> local_principal_;
  ClientChain chain_;
  const Published<TlsMaterial>* const tls_;
  Clock::time_point chain_checked_;
  std::shared_ptr<const Peer> peer_;

  std::mutex mutex_;  // Guards the rest. Only the connection's loop changes the next block.
  std::shared_ptr<Account> account_;
  absl::Status refusal_;
  bool in_lobby_ = false;
  Claim place_;
  Claim own_bytes_;

  Socket socket_;
  std::unique_ptr<Protocol> protocol_;
  std::vector<Buffer> output_;
  bool in_turn_ = false;
  bool blocked_ = false;  // The socket has no room for output_.
  bool ended_ = false;
  int epoll_ = -1;
  std::uint32_t interest_ = 0;
};

}  // namespace mortise::server
