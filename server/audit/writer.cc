#include "server/audit/writer.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "server/base/log.h"

namespace mortise::server {
namespace {

constexpr std::uint64_t kMaxWaitingEvents = 4096;
constexpr std::chrono::milliseconds kAuditRetryInterval{250};
constexpr std::chrono::seconds kRefusalInterval{1};

absl::Status AuditIsSlow() { return Error(reason::kSystemError, "a write is taking too long"); }

}  // namespace

AuditWriter::AuditWriter(std::string_view name, const std::string& path, std::uint64_t max_bytes,
                         const AuditKey& key, AuditEvent start)
    : chain_(name, path, max_bytes, key, std::move(start)) {}

AuditWriter::~AuditWriter() {
  Stop();
  thread_.join();
}

void AuditWriter::Stop() {
  const Lock lock(mutex_);
  stopping_ = true;
  work_.notify_one();
}

bool AuditWriter::AwaitStop(Clock::time_point deadline) {
  Lock lock(mutex_);
  const bool stopped = progress_.wait_until(lock, deadline, [this] { return stopped_; });
  const std::uint64_t lost = accepted_ - written_ + lost_unreported_;
  lock.unlock();
  if (!stopped)
    Log(LogLevel::kError, "the audit log of ", name(), " has stalled, and is left open");
  if (lost > 0) Log(LogLevel::kError, lost, " events never reached the audit log of ", name());
  return stopped;
}

absl::Status AuditWriter::Append(AuditEvent event, Wait wait, Clock::duration patience) {
  const Clock::time_point deadline = Clock::now() + patience;
  Lock lock(mutex_);
  const auto await = [&](const auto& condition) {
    progress_.wait_until(lock, deadline, [&] { return condition() || !HealthLocked().ok(); });
  };
  await([&] { return accepted_ - written_ < kMaxWaitingEvents; });
  if (Enqueue(std::move(event))) {
    const std::uint64_t number = accepted_;
    if (wait == Wait::kUntilDurable) sync_wanted_ = number;
    work_.notify_one();
    if (wait == Wait::kNot) return absl::OkStatus();
    await([&] { return (wait == Wait::kUntilDurable ? synced_ : written_) >= number; });
    // Flash is often slow to sync, and that is no reason to refuse.
    if (written_ >= number && failure_.ok()) return absl::OkStatus();
  }
  return failure_.ok() ? AuditIsSlow() : failure_;
}

void AuditWriter::AppendRefusal(std::string_view who, AuditEvent brief, AuditEvent full) {
  const Lock lock(mutex_);
  if (refusals_.empty()) work_.notify_one();
  if (refusals_.Add(who, std::move(brief), std::move(full))) return;
  ++lost_unreported_;
  ++chain_.counts().lost;
}

void AuditWriter::Flush() {
  RunAfterWriting([](AuditChain& /*chain*/, const absl::Status& /*last_write*/) {}, kPatience)
      .IgnoreError();
}

absl::Status AuditWriter::health() const {
  const Lock lock(mutex_);
  return HealthLocked();
}

AuditWriter::Stats AuditWriter::stats() {
  const Lock lock(mutex_);
  const AuditChain::Counts& counts = chain_.counts();
  return {HealthLocked().ok(), counts.sequence, accepted_ - written_, counts.lost,
          counts.discarded_through};
}

absl::Status AuditWriter::RunAfterWriting(Job job, Clock::duration patience) {
  constexpr std::size_t kMaxJobs = 64;
  Lock lock(mutex_);
  if (jobs_.size() == kMaxJobs) return AuditIsSlow();
  jobs_.push_back(std::move(job));
  work_.notify_one();
  const std::uint64_t round = rounds_begun_ + 1;
  if (progress_.wait_for(lock, patience, [&] { return rounds_ended_ >= round; })) return {};
  return AuditIsSlow();
}

absl::Status AuditWriter::HealthLocked() const {
  const bool stalled = rounds_begun_ > rounds_ended_ && Clock::now() - round_start_ > kPatience;
  return failure_.ok() && stalled ? AuditIsSlow() : failure_;
}

bool AuditWriter::Enqueue(AuditEvent event, bool past_bound) {
  if (!past_bound && accepted_ - written_ >= kMaxWaitingEvents) {
    lost_unreported_ += event.count;
    chain_.counts().lost += event.count;
    return false;
  }
  queue_.push_back(std::move(event));
  ++accepted_;
  return true;
}

void AuditWriter::Serve() {
  Lock lock(mutex_);
  for (AwaitWork(lock); !stopping_; AwaitWork(lock)) RunRound(lock);
  if (rounds_begun_ > 0 || !queue_.empty() || !refusals_.empty()) {
    RunRound(lock);
    Enqueue(AuditEvent("Stop"), true);
    sync_wanted_ = accepted_;
    RunRound(lock);
  }
  stopped_ = true;
  progress_.notify_all();
}

// With nothing to write there is no timer, and an idle daemon leaves the disk alone.
void AuditWriter::AwaitWork(Lock& lock) {
  const auto urgent = [&] { return stopping_ || !jobs_.empty(); };
  if (!failure_.ok()) {
    work_.wait_for(lock, kAuditRetryInterval, urgent);
    return;
  }
  work_.wait(lock, [&] { return urgent() || !queue_.empty() || !refusals_.empty(); });
  work_.wait_until(lock, refusals_due_, [&] { return urgent() || !queue_.empty(); });
}

void AuditWriter::RunRound(Lock& lock) {
  ++rounds_begun_;
  round_start_ = Clock::now();
  const std::vector<Job> jobs = std::exchange(jobs_, {});
  if (!refusals_.empty() && (round_start_ >= refusals_due_ || stopping_ || !jobs.empty())) {
    refusals_due_ = round_start_ + kRefusalInterval;
    // While writing works they go past the bound, so that a busy caller's uses cannot push them
    // out.
    for (AuditEvent& refusal : refusals_.Take()) Enqueue(std::move(refusal), failure_.ok());
  }
  std::move(queue_.begin(), queue_.end(), std::back_inserter(backlog_));
  queue_.clear();
  const std::uint64_t taken = accepted_;

  lock.unlock();
  absl::Status outcome = chain_.Write(backlog_);
  lock.lock();
  written_ = taken - backlog_.size();
  if (outcome.ok() && lost_unreported_ > 0) {
    Enqueue(AuditEvent("Lost").Number("events", std::exchange(lost_unreported_, 0)), true);
  }
  const bool sync = outcome.ok() && sync_wanted_ > synced_;
  if (sync) progress_.notify_all();

  lock.unlock();
  if (sync) outcome = chain_.files().Sync();
  for (const Job& job : jobs) job(chain_, outcome);
  NoteOutcome(outcome);
  lock.lock();
  if (sync && outcome.ok()) synced_ = taken;
  failure_ = outcome;
  ++rounds_ended_;
  progress_.notify_all();
}

// Only this thread changes `failure_`, so it may read it without the lock.
void AuditWriter::NoteOutcome(const absl::Status& outcome) {
  if (outcome.ok() == failure_.ok()) return;
  WarnSparingly(outcome.ok() ? Concat("the audit log of ", name(), " is being written again")
                             : Concat("cannot write the audit log: ", outcome.message()));
}

}  // namespace mortise::server
