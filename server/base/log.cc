#include "server/base/log.h"

#include <poll.h>
#include <spdlog/details/log_msg.h>
#include <spdlog/pattern_formatter.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <mutex>

#include <nlohmann/json.hpp>
#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "server/base/outbox.h"

namespace mortise::server {
namespace {

// Not through stdio, whose `stderr` leads back into the log, and loses what a non-blocking
// descriptor has no room for.
bool WriteToStandardError(std::string_view text) {
  while (!text.empty()) {
    if (const ssize_t count = write(STDERR_FILENO, text.data(), text.size()); count >= 0) {
      text.remove_prefix(count);
    } else if (errno == EAGAIN) {
      pollfd room{STDERR_FILENO, POLLOUT, 0};
      poll(&room, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

// A line should be out before what it announces happens, above all a library's abort. So the thread
// that logs it lingers, but all threads together for only 200 ms in any period of 10 s, and none
// while the reader is stalled.
class Lingering {
 public:
  void Await(Outbox& outbox) {
    const Clock::time_point start = Clock::now();
    const Clock::duration allowed = Borrow(start);
    if (allowed == Clock::duration::zero()) return;
    outbox.Flush(allowed, /*stall=*/kAllowance);
    const std::lock_guard lock(mutex_);
    left_ += allowed - std::min(allowed, Clock::now() - start);
  }

 private:
  using Clock = Outbox::Clock;
  static constexpr Clock::duration kAllowance = std::chrono::milliseconds(200);
  static constexpr Clock::duration kPeriod = std::chrono::seconds(10);

  // Half, which leaves some for the other threads.
  Clock::duration Borrow(Clock::time_point now) {
    const std::lock_guard lock(mutex_);
    if (now >= period_end_) {
      period_end_ = now + kPeriod;
      left_ = kAllowance;
    }
    const Clock::duration half = left_ / 2;
    left_ -= half;
    return half;
  }

  std::mutex mutex_;
  Clock::time_point period_end_;
  Clock::duration left_{};
};

struct Logger {
  std::atomic<LogLevel> level = LogLevel::kInfo;
  std::atomic<LogFormat> format = LogFormat::kPlain;
  std::unique_ptr<Outbox> outbox;  // Null until DetachLog.
  Lingering lingering;
};

// Never destroyed, since gRPC's threads may log while the process exits.
Logger& TheLogger() {
  static auto* const logger = new Logger;
  return *logger;
}

std::string FormatLine(LogLevel level, std::string_view message) {
  constexpr spdlog::level::level_enum kLevels[] = {spdlog::level::debug, spdlog::level::info,
                                                   spdlog::level::warn, spdlog::level::err};
  const bool json = TheLogger().format == LogFormat::kJson;
  spdlog::pattern_formatter pattern(
      json ? R"({"time":"%Y-%m-%dT%T.%eZ","level":"%l","message":%v})" : "%Y-%m-%dT%T.%eZ %l: %v",
      spdlog::pattern_time_type::utc);
  const std::string text = json ? JsonString(message) : Printable(message);
  spdlog::memory_buf_t line;
  pattern.format({"mortised", kLevels[static_cast<int>(level)], text}, line);
  return {line.data(), line.size()};
}

bool DeliverLine(const std::string& line, std::uint64_t missed) {
  if (missed == 0) return WriteToStandardError(line);
  const std::string gap = keystore::Concat(missed, " log lines were dropped here, since standard ",
                                           "error did not take them");
  return WriteToStandardError(FormatLine(LogLevel::kWarning, gap) + line);
}

ssize_t LogLibraryOutput(void* /*cookie*/, const char* data, std::size_t size) {
  for (const absl::string_view line :
       absl::StrSplit(absl::string_view(data, size), '\n', absl::SkipEmpty())) {
    Log(LogLevel::kWarning, "a library says: ", line);
  }
  return static_cast<ssize_t>(size);
}

}  // namespace

std::string Printable(std::string_view text) {
  std::string printable;
  for (const char c : text) {
    if (absl::ascii_isprint(c)) {
      printable += c;
    } else {
      absl::StrAppend(&printable, "\\x", absl::Hex(static_cast<unsigned char>(c), absl::kZeroPad2));
    }
  }
  return printable;
}

std::string JsonString(std::string_view text) { return nlohmann::json(Printable(text)).dump(); }

void ConfigureLog(LogLevel level, LogFormat format) {
  TheLogger().level = level;
  TheLogger().format = format;
}

bool IsLogged(LogLevel level) { return level >= TheLogger().level; }

void WriteLog(LogLevel level, std::string_view message) {
  if (!IsLogged(level)) return;
  Logger& logger = TheLogger();
  std::string line = FormatLine(level, message);
  if (logger.outbox) {
    logger.outbox->Post(std::move(line));
    logger.lingering.Await(*logger.outbox);
  } else {
    WriteToStandardError(line);
  }
}

// spdlog's own queue would not do: it is bounded in lines rather than bytes, and cannot be flushed
// with a deadline.
void DetachLog() {
  constexpr std::size_t kMaxWaitingBytes = 256 << 10;
  TheLogger().outbox = std::make_unique<Outbox>(kMaxWaitingBytes, DeliverLine);
  // libpq and tpm2-tss print some things with no hook to catch them.
  if (FILE* const stream =
          fopencookie(nullptr, "w", {nullptr, LogLibraryOutput, nullptr, nullptr})) {
    std::setvbuf(stream, nullptr, _IOLBF, BUFSIZ);
    stderr = stream;
  }
}

void FlushLog() {
  if (!TheLogger().outbox) return;
  TheLogger().outbox->Flush(std::chrono::seconds(10), /*stall=*/std::chrono::seconds(5));
}

std::uint64_t DroppedLogLines() { return TheLogger().outbox ? TheLogger().outbox->dropped() : 0; }

void WarnSparingly(std::string_view message) {
  using Clock = std::chrono::steady_clock;
  constexpr int kLinesPerMinute = 10;
  static std::mutex mutex;
  static Clock::time_point minute_end;
  static int lines = 0;

  const std::lock_guard lock(mutex);
  if (const Clock::time_point now = Clock::now(); now >= minute_end) {
    minute_end = now + std::chrono::minutes(1);
    lines = 0;
  }
  if (lines == kLinesPerMinute) return;
  Log(LogLevel::kWarning, message,
      ++lines == kLinesPerMinute ? " (no more such warnings for up to a minute)" : "");
}

}  // namespace mortise::server
