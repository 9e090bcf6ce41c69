// Which server of the connection string this replica works with, for all of its pools.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>
#include <utility>

#include "keystore/storage/postgres/session.h"

namespace mortise::keystore::postgres {

// Thread-safe. An era ends when any session finds another server, or finds this one restarted,
// fenced or restored. No session outlives its era, so no pool stays behind on the old server.
class Server {
 public:
  explicit Server(std::string conninfo) : conninfo_(std::move(conninfo)) {}

  const std::string& conninfo() const { return conninfo_; }
  std::uint64_t era() const { return era_; }

  // Starts a transaction with `begin`. Fails unless the server is writable, and the session is of
  // the current era.
  absl::Status Begin(Session& session, const char* begin);

 private:
  const std::string conninfo_;
  std::mutex mutex_;  // Guards changes to the next two.
  std::string identity_;
  std::atomic<std::uint64_t> era_ = 0;
};

absl::Status ServerChangedError();

}  // namespace mortise::keystore::postgres
