// The thread that writes one chain. No call touches the disk itself, so none can hang with it.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "server/audit/chain.h"
#include "server/audit/refusals.h"

namespace mortise::server {

// Thread-safe. Events that cannot be written wait in memory, up to a bound, and are tried again.
class AuditWriter {
 public:
  using Clock = std::chrono::steady_clock;
  // A write that takes longer counts as a failure, until it ends.
  static constexpr std::chrono::milliseconds kPatience{700};

  enum class Wait { kNot, kUntilWritten, kUntilDurable };

  struct Stats {
    bool writable;
    std::uint64_t sequence, waiting, lost, discarded_through;
  };

  AuditWriter(std::string_view name, const std::string& path, std::uint64_t max_bytes,
              const AuditKey& key, AuditEvent start);
  // Stops, and waits for the thread however long that takes.
  ~AuditWriter();

  // Ends the run with a line that says so, if it has any other.
  void Stop();
  // False if the file still holds the thread up at `deadline`. Logs what was never written.
  bool AwaitStop(Clock::time_point deadline);

  // OK if the event has reached the file within `patience`, or was not to be waited for. If not, it
  // is still kept for later, or counted as lost.
  absl::Status Append(AuditEvent event, Wait wait, Clock::duration patience = kPatience);
  // As RefusalTally::Add. It never waits.
  void AppendRefusal(std::string_view who, AuditEvent brief, AuditEvent full);
  // Waits, for kPatience at most, for a try at writing all that is waiting.
  void Flush();

  // Why it cannot write at present, if so.
  absl::Status health() const;
  Stats stats();
  std::string_view name() const { return chain_.name(); }

  // Runs `job` on the writer's thread, after a try at writing all that came before. It must own
  // what it uses, since it may run after this has given up.
  using Job = std::function<void(AuditChain&, const absl::Status& last_write)>;
  absl::Status RunAfterWriting(Job job, Clock::duration patience);

 private:
  using Lock = std::unique_lock<std::mutex>;

  absl::Status HealthLocked() const;
  bool Enqueue(AuditEvent event, bool past_bound = false);
  void Serve();
  void AwaitWork(Lock& lock);
  void RunRound(Lock& lock);
  void NoteOutcome(const absl::Status& outcome);

  AuditChain chain_;                // The thread's own,
  std::deque<AuditEvent> backlog_;  // like this.

  mutable std::mutex mutex_;
  std::condition_variable work_, progress_;
  std::deque<AuditEvent> queue_;
  RefusalTally refusals_;
  Clock::time_point refusals_due_;
  std::vector<Job> jobs_;
  // Events are numbered as they are accepted, and these are the last at each stage.
  std::uint64_t accepted_ = 0, written_ = 0, sync_wanted_ = 0, synced_ = 0;
  std::uint64_t rounds_begun_ = 0, rounds_ended_ = 0;
  Clock::time_point round_start_;
  std::uint64_t lost_unreported_ = 0;
  absl::Status failure_;
  bool stopping_ = false, stopped_ = false;

  std::thread thread_{&AuditWriter::Serve, this};
};

}  // namespace mortise::server
