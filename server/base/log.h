// The daemon's log, on standard error.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "keystore/base/options.h"
#include "keystore/base/status.h"

namespace mortise::server {

using keystore::LogLevel;
enum class LogFormat { kPlain, kJson };

// All are thread-safe. A message is always one line of printable ASCII, whatever it is given.
void ConfigureLog(LogLevel level, LogFormat format);
bool IsLogged(LogLevel level);
void WriteLog(LogLevel level, std::string_view message);

template <class... Pieces>
void Log(LogLevel level, const Pieces&... pieces) {
  WriteLog(level, keystore::Concat(pieces...));
}

// Until this call a line waits for standard error, however long that takes, as suits a command
// that does one task. After it a thread writes the lines, also those that libraries print to
// `stderr`, and drops the oldest if too many wait. Call it once, with signals blocked, before any
// other thread exists.
void DetachLog();
// Before the process ends. Gives a slow reader up to 10 s, and a stalled one up to 5.
void FlushLog();
std::uint64_t DroppedLogLines();

// For warnings that a stranger can provoke at will: all together get a few lines a minute.
void WarnSparingly(std::string_view message);

// Replaces each byte that is not printable ASCII with \xNN.
std::string Printable(std::string_view text);
// The same, as a JSON string.
std::string JsonString(std::string_view text);

}  // namespace mortise::server
