// gRPC's standard health service. The library's own version starts threads that poll beside ours,
// which makes every call cost half as much again.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>

#include "server/transport/grpc/raw_service.h"

namespace mortise::server {

class Health {
 public:
  // Answers for these services, and for "", which is the whole daemon.
  Health(const std::map<std::string, RawService>& services, Completions& completions);

  grpc::Service& service() { return service_; }
  // Asks gRPC for the first call of each method.
  void AwaitCalls();
  // The daemon is serving unless it is sealed, stale or stopping. It starts sealed. Each of these
  // also tells the clients that watch.
  void SetSealed(bool sealed);
  void SetStale(bool stale);
  void SetStopping();

 private:
  class Check;
  class Watch;

  void Set(std::atomic<bool>& state, bool value);
  bool serving() const { return !sealed_ && !stale_ && !stopping_; }
  bool Knows(const std::string& service) const;

  const std::map<std::string, RawService>& services_;
  Completions& completions_;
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
