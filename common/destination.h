// Where the bytes go that are written to a path, once every link has been followed.
#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <optional>
#include <string>

#include "absl/status/statusor.h"

namespace mortise::common {

struct Destination {
  enum class Kind {
    kFile,        // A regular file or a free name, which a whole new file takes over.
    kDescriptor,  // What the shell has opened: "-", /dev/stdout, /dev/fd/3 or a link to those.
    kSpecial,     // A device or a named pipe.
  };

  // "-" is standard output.
  static absl::StatusOr<Destination> Of(const std::string& path);
  static Destination OfDescriptor(int descriptor, std::string name);

  std::filesystem::path folder() const;
  bool Is(const struct stat& file) const;
  // Also true of two spellings of one free name.
  bool IsSameAs(const Destination& other) const;
  // Whether it keeps what is written, as a pipe and a terminal do not.
  bool StoresBytes() const;
  // A terminal or /dev/null, which any number of outputs can share.
  bool IsCharacterDevice() const { return existing && S_ISCHR(existing->st_mode); }

  Kind kind = Kind::kFile;
  std::string name;                     // For messages.
  std::string path;                     // Opens it.
  std::filesystem::path target;         // Its own name in its own folder.
  std::optional<struct stat> existing;  // Nothing for a free name.
};

}  // namespace mortise::common
