#include "server/audit/audit_log.h"

#include <google/protobuf/message.h>

#include "absl/strings/strip.h"
#include "keystore/base/partial_change.h"
#include "mortise/v1/mpin.pb.h"
#include "server/audit/writer.h"
#include "server/metrics/exporter.h"

namespace mortise::server {
namespace {

// A change has been made by now, so its reply waits less: with Announce, under a second.
constexpr std::chrono::milliseconds kPatienceAfterChange{250};

std::unique_ptr<AuditWriter> NewWriter(std::string_view name, const AuditOptions& options,
                                       const AuditKey& key) {
  AuditEvent start = WithOptions(AuditEvent("Start").Text("version", MORTISE_VERSION), options);
  return std::make_unique<AuditWriter>(name, options.path, options.max_bytes / 2, key,
                                       std::move(start));
}

AuditEvent EventOf(const AuditSubject& subject, std::string_view outcome) {
  return std::move(AuditEvent(subject.who, subject.method).Text("outcome", outcome));
}

absl::Status RefuseUnrecorded(const absl::Status& cause) {
  if (cause.ok()) return cause;
  return Error(
      reason::kAuditUnavailable,
      "the audit log cannot be written, and audit.on_failure is \"refuse\": ", cause.message());
}

// A slip in using a key, which the caller's own log is the place for.
bool IsMereMistake(const absl::Status& outcome) {
  return absl::IsInvalidArgument(outcome) || absl::IsNotFound(outcome) ||
         absl::IsCancelled(outcome) || absl::IsDeadlineExceeded(outcome);
}

v1::Outcome VerdictOf(const google::protobuf::Message& response) {
  const google::protobuf::FieldDescriptor* field =
      response.GetDescriptor()->FindFieldByName("verdict");
  return static_cast<const v1::Verdict&>(response.GetReflection()->GetMessage(response, field))
      .outcome();
}

}  // namespace

AuditEvent WithOptions(AuditEvent event, const AuditOptions& options) {
  const bool refuse = options.on_failure == AuditOptions::OnFailure::kRefuse;
  event.Text("uses", options.uses ? "on" : "off").Text("on_failure", refuse ? "refuse" : "count");
  return event;
}

AuditLog::AuditLog(const AuditOptions& options)
    : changes_(NewWriter("changes", options, *key_)), access_(NewWriter("access", options, *key_)) {
  Reconfigure(options);
}

AuditLog::~AuditLog() {
  const auto deadline = AuditWriter::Clock::now() + std::chrono::seconds(5);
  changes_->Stop();
  access_->Stop();
  const bool changes_stopped = changes_->AwaitStop(deadline);
  if (access_->AwaitStop(deadline) && changes_stopped) return;
  // Nothing can call a thread back from a stalled write, so all that it uses stays until the exit.
  key_->Wipe();
  // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): the process is ending either way.
  static auto* const abandoned = new std::vector<std::shared_ptr<void>>;
  abandoned->emplace_back(std::move(changes_));
  abandoned->emplace_back(std::move(access_));
  abandoned->emplace_back(std::move(key_));
}

void AuditLog::Reconfigure(const AuditOptions& options) {
  uses_ = options.uses;
  refuse_ = options.on_failure == AuditOptions::OnFailure::kRefuse;
}

absl::Status AuditLog::Announce(const AuditSubject& subject) {
  if (!refuse_ || subject.kind == AuditKind::kUrgent) return absl::OkStatus();
  return Announce(EventOf(subject, "BEGUN").Call(subject.request));
}

// The attempt goes to the access log, since its caller may yet turn out to lack the right.
absl::Status AuditLog::Announce(AuditEvent attempt) {
  if (!refuse_) return absl::OkStatus();
  RETURN_IF_ERROR(RefuseUnrecorded(changes_->health()));
  RETURN_IF_ERROR(RefuseUnrecorded(access_->health()));
  return RefuseUnrecorded(access_->Append(std::move(attempt), AuditWriter::Wait::kUntilDurable));
}

absl::Status AuditLog::RecordSuccess(const AuditSubject& subject, bool changed_a_key,
                                     const google::protobuf::Message& response) {
  if (subject.kind == AuditKind::kLogin && VerdictOf(response) != v1::OUTCOME_ACCEPTED) {
    const std::string name = v1::Outcome_Name(VerdictOf(response));
    RecordRefusal(subject, std::string(absl::StripPrefix(name, "OUTCOME_")), &response);
    return absl::OkStatus();
  }
  if (!changed_a_key && !Records(subject.kind)) return absl::OkStatus();

  AuditEvent event = EventOf(subject, "OK");
  event.Call(subject.request, &response);
  if (changed_a_key || subject.kind == AuditKind::kAlways || subject.kind == AuditKind::kUrgent) {
    RecordChange(std::move(event));
    return absl::OkStatus();
  }
  if (!refuse_) {
    access_->Append(std::move(event), AuditWriter::Wait::kNot).IgnoreError();
    return absl::OkStatus();
  }
  RETURN_IF_ERROR(RefuseUnrecorded(access_->health()));
  return RefuseUnrecorded(access_->Append(std::move(event), AuditWriter::Wait::kUntilWritten));
}

void AuditLog::RecordFailure(const AuditSubject& subject, const absl::Status& outcome) {
  if (keystore::MayHaveChanged(outcome) &&
      RecordFailedChange(EventOf(subject, keystore::ReasonOf(outcome)).Call(subject.request),
                         outcome)) {
    return;
  }
  if (IsMereMistake(outcome) && !Records(subject.kind)) return;
  RecordRefusal(subject, keystore::ReasonOf(outcome), nullptr);
}

void AuditLog::RecordRefusal(const AuditSubject& subject, std::string_view outcome,
                             const google::protobuf::Message* response) {
  AuditEvent brief = EventOf(subject, outcome);
  AuditEvent full = brief;
  full.Call(subject.request, response);
  access_->AppendRefusal(subject.who, std::move(brief), std::move(full));
}

void AuditLog::RecordChange(AuditEvent event) {
  {
    const std::lock_guard lock(doubts_mutex_);
    doubts_ = 0;
    latest_doubts_.clear();
  }
  AppendChange(std::move(event));
}

bool AuditLog::RecordFailedChange(AuditEvent event, const absl::Status& failure) {
  constexpr std::size_t kMaxDoubts = 256;
  if (keystore::HasChanged(failure)) {
    RecordChange(std::move(event));
    return true;
  }
  {
    const std::lock_guard lock(doubts_mutex_);
    if (doubts_ == kMaxDoubts) return false;
    std::string& latest = latest_doubts_[std::string(event.KeyName())];
    if (latest == event.members()) return false;
    latest = event.members();
    ++doubts_;
  }
  AppendChange(std::move(event));
  return true;
}

void AuditLog::AppendChange(AuditEvent event) {
  changes_->Append(std::move(event), AuditWriter::Wait::kUntilDurable, kPatienceAfterChange)
      .IgnoreError();
}

void AuditLog::RecordInBoth(const AuditEvent& event) {
  for (AuditWriter* writer : {changes_.get(), access_.get()}) {
    writer->Append(event, AuditWriter::Wait::kNot).IgnoreError();
    writer->Flush();
  }
}

void AuditLog::Fill(Report& report) {
  for (AuditWriter* writer : {changes_.get(), access_.get()}) {
    const AuditWriter::Stats stats = writer->stats();
    const Labels labels = {{"log", std::string(writer->name())}};
    report.Gauge("audit_writable", "0 while the audit log cannot be written.", stats.writable,
                 labels);
    report.Gauge("audit_waiting_events", "Events in memory, not yet written.", stats.waiting,
                 labels);
    report.Counter("audit_lost_events_total", "Events dropped, or in a file that was removed.",
                   stats.lost, labels);
    report.Gauge("audit_sequence", "The number of the last line written.", stats.sequence, labels);
    report.Gauge("audit_discarded_sequence", "That of the last line discarded since the start.",
                 stats.discarded_through, labels);
  }
}

}  // namespace mortise::server
