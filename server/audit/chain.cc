#include "server/audit/chain.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "core/hash/hash.h"
#include "server/base/log.h"

namespace mortise::server {
namespace {

constexpr int kAuditFormat = 1;

AuditDigest HashOfLine(std::string_view text) {
  AuditDigest digest;
  core::Digest(core::HashId::kSha256, core::AsBytes(text), digest);
  return digest;
}

std::string HexOf(core::ByteView bytes) {
  return absl::BytesToHexString({core::AsText(bytes).data(), bytes.size()});
}

// The number after `prefix`, or 0.
std::uint64_t NumberAfter(absl::string_view line, const std::string& prefix) {
  std::uint64_t number = 0;
  if (absl::ConsumePrefix(&line, prefix)) {
    std::from_chars(line.data(), line.data() + line.size(), number);
  }
  return number;
}

std::string LineStart(std::string_view log) {
  return Concat("{\"v\":", kAuditFormat, ",\"log\":\"", log, "\",\"seq\":");
}

}  // namespace

AuditChain::AuditChain(std::string_view name, const std::string& path, std::uint64_t max_bytes,
                       const AuditKey& key, AuditEvent start)
    : name_(name), key_(key), files_(path, name, max_bytes), notes_{std::move(start)} {}

absl::Status AuditChain::Write(std::deque<AuditEvent>& events) {
  RETURN_IF_ERROR(EnsureOpen());
  while (true) {
    if (!notes_.empty()) {
      RETURN_IF_ERROR(AppendSome(notes_));
    } else if (to_discard_ != 0) {
      RETURN_IF_ERROR(files_.Sync());
      files_.DiscardThrough(to_discard_);
      counts_.discarded_through = std::exchange(to_discard_, 0);
    } else if (files_.full()) {
      RETURN_IF_ERROR(files_.Retire(head_.sequence));
      before_live_file_ = head_.sequence;
      to_discard_ = files_.Surplus();
      if (to_discard_ != 0) notes_.push_back(AuditEvent("Discard").Number("through", to_discard_));
      RETURN_IF_ERROR(EnsureOpen());
    } else if (!events.empty()) {
      RETURN_IF_ERROR(AppendSome(events));
    } else {
      return absl::OkStatus();
    }
  }
}

// The chain goes on from the head in memory whatever became of the file, so a gap stays a gap.
absl::Status AuditChain::EnsureOpen() {
  if (files_.is_open()) {
    const AuditFiles::State state = files_.Inspect();
    if (state == AuditFiles::State::kIntact) return absl::OkStatus();
    Log(LogLevel::kError, "something else has removed or changed ", files_.live_path());
    AuditEvent& note = notes_.emplace_back("FileDisturbed");
    if (state == AuditFiles::State::kGone) {
      const std::uint64_t lines = head_.sequence - std::exchange(before_live_file_, head_.sequence);
      counts_.lost += lines;
      note.Number("lines", lines);
    }
    files_.Close();
  }
  absl::Status opened = Open();
  if (!opened.ok()) files_.Close();
  return opened;
}

absl::Status AuditChain::Open() {
  RETURN_IF_ERROR(files_.Open());
  ASSIGN_OR_RETURN(const std::string tail, files_.ReadTail());
  for (const absl::string_view line : absl::StrSplit(tail, '\n')) {
    if (const std::uint64_t format = NumberAfter(line, "{\"v\":"); format > kAuditFormat) {
      return Error(reason::kSystemError, files_.live_path(), " has format ", format,
                   ", and this program knows only ", kAuditFormat,
                   ": upgrade Mortise, or move the file away");
    }
  }
  ASSIGN_OR_RETURN(const std::uint64_t torn, files_.Mend());
  if (torn > 0) notes_.push_back(AuditEvent("TornLineRemoved").Number("bytes", torn));
  return resumed_ ? absl::OkStatus() : Resume();
}

// Goes on from the last line that reads as one. Whether it is genuine is for `verify` to say.
absl::Status AuditChain::Resume() {
  ASSIGN_OR_RETURN(const std::string tail, files_.ReadTail());
  before_live_file_ = files_.LastRetired();
  const std::string line_start = LineStart(name_);
  for (const absl::string_view line : absl::StrSplit(tail, '\n')) {
    if (const std::uint64_t sequence = NumberAfter(line, line_start); sequence != 0) {
      head_ = {sequence, HashOfLine({line.data(), line.size()})};
    }
  }
  head_.sequence = std::max(head_.sequence, before_live_file_);  // A file's name is never reused.
  resumed_ = true;
  counts_.sequence = head_.sequence;
  return absl::OkStatus();
}

absl::Status AuditChain::AppendSome(std::deque<AuditEvent>& events) {
  std::string lines;
  Head head = head_;
  auto event = events.begin();
  for (; event != events.end(); ++event) {
    Head next = head;
    const std::string line = Link(*event, next);
    if (!lines.empty() && lines.size() + line.size() > files_.room()) break;
    lines += line;
    head = next;
  }
  RETURN_IF_ERROR(files_.Append(lines));
  events.erase(events.begin(), event);
  head_ = head;
  counts_.sequence = head_.sequence;
  return absl::OkStatus();
}

std::string AuditChain::Link(const AuditEvent& event, Head& head) const {
  std::string line =
      Concat(LineStart(name_), ++head.sequence, ",\"time\":\"",
             absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", event.time(), absl::UTCTimeZone()), "\"",
             event.members(), event.count > 1 ? Concat(",\"count\":", event.count) : "",
             ",\"prev\":\"", HexOf(head.hash), "\"");
  if (const std::optional<AuditTag> tag = key_.Tag(HashOfLine(line))) {
    line += Concat(",\"mac\":\"", HexOf(*tag), "\"");
  }
  line += '}';
  head.hash = HashOfLine(line);
  return line + '\n';
}

}  // namespace mortise::server
