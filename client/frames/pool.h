// Calls from many threads. Each borrows a connection, so no reply is handed between threads.
#pragma once

#include <condition_variable>
#include <list>
#include <mutex>
#include <string>
#include <string_view>

#include "client/frames/connection.h"

namespace mortise::frames {

struct Attempt {
  Fault fault = Fault::kNone;
  int error = 0;      // The errno of kUnreachable.
  bool sent = false;  // If not, the daemon has certainly done nothing.
  Frame result;       // If there is no fault.
};

// The daemon is there, and has more connections waiting to be accepted than it can queue.
bool IsBacklogFull(const Attempt& attempt);

// Thread-safe.
class Pool {
 public:
  // Calls beyond `max_connections` wait for one to come free.
  Pool(std::string path, std::size_t max_connections)
      : path_(std::move(path)), max_connections_(max_connections) {}

  const std::string& path() const { return path_; }

  // One try. A connection that the daemon closed while it was idle does not count as one.
  Attempt Call(std::string_view method, core::ByteView request, Clock::time_point deadline);

  void BeforeFork() { mutex_.lock(); }
  void AfterFork(bool in_child);

 private:
  class Borrowed;

  const std::string path_;
  const std::size_t max_connections_;

  // Never held while waiting for the daemon. Descriptors are opened and closed under it, so that a
  // forked child knows all that it has inherited.
  std::mutex mutex_;
  std::condition_variable returned_;
  std::list<Connection> idle_, busy_;
};

}  // namespace mortise::frames
