// Files that cannot be made again, and how to know them without asking a daemon: the one that owns
// them may be stopped, or may not be the one that the command calls.
#pragma once

#include <optional>
#include <string>

#include "common/destination.h"

namespace mortise::common {

// What an output holds. A backup, a token or a private key may be replaced only by another of its
// kind, and a new key file replaces nothing.
enum class Contents { kOther, kBackup, kToken, kKeyFile, kAnything };

// What it is to a daemon, such as "a store's key file". Nothing for any other file.
std::optional<std::string> DescribeDaemonFile(const Destination& place);

// What would be lost, such as "a backup", if an output of this kind took the file's place.
std::optional<std::string> DescribeIrreplaceable(const Destination& place, Contents replacement);

// The first bytes of a regular file. Empty for anything else, and if it cannot be read. The caller
// wipes them if they may be secret.
std::string ReadStart(const Destination& place, std::size_t count);

}  // namespace mortise::common
