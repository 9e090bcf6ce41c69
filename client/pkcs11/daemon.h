// The daemon, as the module reaches it: a few connections, made on demand and again when lost.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/frames/pool.h"
#include "client/pkcs11/cryptoki.h"
#include "client/pkcs11/wire.h"

namespace mortise::pkcs11 {

struct Method {
  enum Kind {
    kUse,      // Safe to repeat, if its reply was lost.
    kChange,   // Not so; and it may take minutes, for an RSA key.
    kCleanUp,  // Not worth waiting for.
  };

  std::string_view path;
  Kind kind;
  CK_RV if_invalid;  // What INVALID_ARGUMENT means here.
};

// Thread-safe.
class Daemon {
 public:
  // From MORTISE_ADDRESS, if that is set.
  static std::optional<std::string> SocketFromEnvironment();
  static constexpr char kDefaultSocket[] = "/run/mortise/mortise.sock";

  explicit Daemon(std::string socket) : pool_(std::move(socket), kMaxConnections) {}

  const std::string& socket() const { return pool_.path(); }
  // Once true it stays so, since a host drops all its handles when a token goes.
  bool IsPresent();

  // Gives the response, or refuses as the daemon did.
  Bytes Call(const Method& method, const WireWriter& request);

  void BeforeFork() { pool_.BeforeFork(); }
  void AfterFork(bool in_child) { pool_.AfterFork(in_child); }

 private:
  using Clock = frames::Clock;
  static constexpr std::size_t kMaxConnections = 16;
  static constexpr Clock::time_point kNotGone = Clock::time_point::max();

  // Whether a daemon that has gone may still be restarting.
  bool IsWorthWaitingFor();
  std::string Unreachable(int error) const;
  // Backs off while the daemon is overloaded.
  frames::Attempt Try(const Method& method, ByteView request);

  frames::Pool pool_;
  std::atomic<bool> reached_ = false;
  std::atomic<bool> absence_reported_ = false;
  std::atomic<Clock::time_point> gone_since_{kNotGone};
};

}  // namespace mortise::pkcs11
