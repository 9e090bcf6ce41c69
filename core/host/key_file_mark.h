// A key file that unseals a store looks like any other 32 random bytes. An extended attribute tells
// it apart, so that the command-line client never writes over one.
#pragma once

#include <sys/xattr.h>

namespace mortise::host {

inline constexpr char kKeyFileMark[] = "user.mortise.key-file";

// Writes nothing if the file has the mark, is read-only, or is on a file system without attributes.
inline void MarkAsKeyFile(const char* path) { setxattr(path, kKeyFileMark, "1", 1, XATTR_CREATE); }

inline bool IsMarkedAsKeyFile(const char* path) {
  return getxattr(path, kKeyFileMark, nullptr, 0) >= 0;
}

}  // namespace mortise::host
