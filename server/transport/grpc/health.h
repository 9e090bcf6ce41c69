// gRPC's standard health service. The library's own version starts threads that poll beside ours,
// which makes every call half as dear again.
#pragma once

#include <mutex>
#include <set>
#include <string>

#include "server/transport/grpc/exchange.h"

namespace mortise::server {

class Health {
 public:
  // Answers for the shared's services, and for "", which is the whole daemon.
  explicit Health(GrpcShared& shared);

  grpc::Service& service() { return service_; }
  // As for the shared: asks for the first call of each method.
  void AwaitCalls();
  // It serves while it is none of these, and starts sealed. Each also tells those who watch.
  void SetSealed(bool sealed);
  void SetStale(bool stale);
  void SetStopping();

 private:
  class Check;
  class Watch;

  void Set(std::atomic<bool>& state, bool value);
  bool serving() const { return !sealed_ && !stale_ && !stopping_; }
  bool Knows(const std::string& service) const;

  GrpcShared& shared_;
  RawService service_;
  const int check_index_;
  const int watch_index_;
  std::atomic<bool> sealed_ = true;
  std::atomic<bool> stale_ = false;
  std::atomic<bool> stopping_ = false;
  std::mutex mutex_;  // For the watches, and their members.
  std::set<Watch*> watches_;
};

}  // namespace mortise::server
