// The audit log: what is recorded, in which of its two chains, and what a failure to write means.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "server/audit/event.h"
#include "server/audit/key.h"
#include "server/audit/kinds.h"
#include "server/audit/options.h"

namespace mortise::server {

class AuditWriter;
class Report;

// A call, or one operation of a batch.
struct AuditSubject {
  std::string_view who;
  std::string_view method;
  AuditKind kind;
  const google::protobuf::Message* request;  // Null if it was not read.
};

// Thread-safe. It touches no file until the first event.
class AuditLog {
 public:
  explicit AuditLog(const AuditOptions& options);
  // Waits 5 s at most for the last lines to be written.
  ~AuditLog();

  // Takes the options that a reload can change.
  void Reconfigure(const AuditOptions& options);

  // Whether a call that succeeds, and changes no stored key, is recorded. It takes no lock.
  bool Records(AuditKind kind) const {
    if (kind == AuditKind::kAlways || kind == AuditKind::kUrgent) return true;
    return kind != AuditKind::kQuiet && uses_.load(std::memory_order_relaxed);
  }
  // Whether such a call may wait for the disk, and so belongs in a queue.
  bool Delays(AuditKind kind) const {
    return Records(kind) && (refuse_ || (kind != AuditKind::kUse && kind != AuditKind::kLogin));
  }

  // Before what cannot be undone. If the operator chose refusing, it fails unless the attempt is on
  // record.
  absl::Status Announce(const AuditSubject& subject);
  absl::Status Announce(AuditEvent attempt);
  // An error means that the response must be withheld, which it never is after a change.
  absl::Status RecordSuccess(const AuditSubject& subject, bool changed_a_key,
                             const google::protobuf::Message& response);
  // A change that found all as it asked. It is tallied like a refusal, so it displaces no real one.
  void RecordUnchanged(const AuditSubject& subject) {
    RecordRefusal(subject, "UNCHANGED", nullptr);
  }
  void RecordFailure(const AuditSubject& subject, const absl::Status& outcome);
  // Something that the daemon changed by itself, or on a signal.
  void RecordChange(AuditEvent event);
  // A failure that has left its change in the store, or may have, where a retry would find nothing
  // to do. False if it is left out, so that retries on a dead disk cannot displace real changes.
  bool RecordFailedChange(AuditEvent event, const absl::Status& failure);
  // Also writes the refusals that are waiting, while the key is there for them.
  void RecordInBoth(const AuditEvent& event);

  AuditKey& key() { return *key_; }
  AuditWriter& changes() { return *changes_; }
  AuditWriter& access() { return *access_; }
  void Fill(Report& report);

 private:
  void AppendChange(AuditEvent event);
  void RecordRefusal(const AuditSubject& subject, std::string_view outcome,
                     const google::protobuf::Message* response);

  std::atomic<bool> uses_ = false, refuse_ = false;
  std::unique_ptr<AuditKey> key_ = std::make_unique<AuditKey>();
  std::unique_ptr<AuditWriter> changes_, access_;
  std::mutex doubts_mutex_;
  // Since the last certain change: the doubtful ones that were recorded, and each key's latest.
  std::size_t doubts_ = 0;
  std::map<std::string, std::string> latest_doubts_;
};

// Adds the options that a reload can change.
AuditEvent WithOptions(AuditEvent event, const AuditOptions& options);

}  // namespace mortise::server
