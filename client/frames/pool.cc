#include "client/frames/pool.h"

#include <cerrno>
#include <new>

namespace mortise::frames {

bool IsBacklogFull(const Attempt& attempt) {
  return attempt.fault == Fault::kUnreachable && attempt.error == EAGAIN;
}

// A connection for one thread. It is closed afterwards, unless Keep says that it is sound.
class Pool::Borrowed {
 public:
  // The pool is locked, and has room.
  explicit Borrowed(Pool& pool) : pool_(pool), is_new_(pool.idle_.empty()) {
    if (is_new_) pool.idle_.emplace_front(pool.path_);
    connection_ = pool.idle_.begin();
    pool.busy_.splice(pool.busy_.begin(), pool.idle_, connection_);
  }
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;

  ~Borrowed() {
    const std::lock_guard lock(pool_.mutex_);
    if (keep_) {
      pool_.idle_.splice(pool_.idle_.begin(), pool_.busy_, connection_);
    } else {
      pool_.busy_.erase(connection_);
    }
    pool_.returned_.notify_one();
  }

  Connection* operator->() { return &*connection_; }
  bool is_new() const { return is_new_; }
  void Keep() { keep_ = true; }

 private:
  Pool& pool_;
  const bool is_new_;
  std::list<Connection>::iterator connection_;
  bool keep_ = false;
};

Attempt Pool::Call(std::string_view method, core::ByteView request, Clock::time_point deadline) {
  for (;;) {
    Attempt attempt;
    std::unique_lock lock(mutex_);
    if (!returned_.wait_until(lock, deadline, [&] { return busy_.size() < max_connections_; })) {
      attempt.fault = Fault::kTimedOut;
      return attempt;
    }
    Borrowed connection(*this);
    lock.unlock();
    if (!connection.is_new() && !connection->IsOurs()) continue;

    attempt.sent = connection->Greet(deadline) == Fault::kNone &&
                   connection->Send(Kind::kCall, method, request, deadline);
    attempt.fault = connection->Receive(attempt.result, deadline);
    attempt.error = connection->error();
    if (attempt.fault == Fault::kClosed && !attempt.sent && !connection.is_new()) continue;

    // If a new connection is refused, it may be the connection that had no room.
    const bool refused = connection.is_new() && attempt.result.reason == kOverloaded;
    if (connection->IsIdle() && !refused) connection.Keep();
    return attempt;
  }
}

void Pool::AfterFork(bool in_child) {
  if (in_child) {
    // They carry the parent's calls, and the parent's rights.
    idle_.clear();
    // Other threads may have been changing these, so they are abandoned and not destroyed.
    for (Connection& connection : busy_) connection.CloseSocket();
    new (&busy_) std::list<Connection>;
    // The old one counts waiters that the child does not have.
    new (&returned_) std::condition_variable;
  }
  mutex_.unlock();
}

}  // namespace mortise::frames
