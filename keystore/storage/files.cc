#include "keystore/storage/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "absl/strings/escaping.h"
#include "keystore/base/reasons.h"

namespace mortise::keystore {

absl::Status SyncDirectory(const Path& directory) {
  const Descriptor fd(open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  // EINVAL: this file system has no such operation, and needs none.
  if (!fd.valid() || (fsync(fd.number()) != 0 && errno != EINVAL))
    return FileError("sync", directory);
  return absl::OkStatus();
}

std::optional<std::uint64_t> FreeBytes(const Path& path) {
  struct statvfs disk{};
  if (statvfs(path.c_str(), &disk) != 0 || disk.f_blocks == 0) return std::nullopt;
  return std::uint64_t{geteuid() == 0 ? disk.f_bfree : disk.f_bavail} * disk.f_frsize;
}

std::string QuotePath(const Path& path) {
  return Concat("\"", absl::Utf8SafeCHexEscape(path.native()), "\"");
}

absl::Status FileError(std::string_view verb, const Path& path) {
  const int error = errno;
  const Reason& reason = error == ENOSPC || error == EDQUOT ? reason::kDiskFull
                         : error == EROFS                   ? reason::kStoreReadOnly
                                                            : reason::kStoreUnavailable;
  return Error(reason, "cannot ", verb, " ", QuotePath(path), ": ",
               std::generic_category().message(error));
}

Path Resolve(const Path& path) {
  std::error_code error;
  const Path absolute = std::filesystem::absolute(path, error);
  Path resolved = std::filesystem::weakly_canonical(absolute, error);
  if (error) resolved = absolute.lexically_normal();
  return resolved.has_filename() ? resolved : resolved.parent_path();
}

bool IsInside(const Path& path, const Path& directory) {
  const Path inner = Resolve(path);
  const Path outer = Resolve(directory);
  return std::mismatch(outer.begin(), outer.end(), inner.begin(), inner.end()).first == outer.end();
}

bool Exists(const Path& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0;
}

absl::Status MakeDirectories(const Path& directory) {
  Path made;
  for (const Path& step : Resolve(directory)) {
    made /= step;
    if (Exists(made)) continue;
    if (mkdir(made.c_str(), 0700) != 0 && errno != EEXIST) return FileError("make", made);
    RETURN_IF_ERROR(SyncDirectory(made.parent_path()));
  }
  return absl::OkStatus();
}

absl::StatusOr<SecretBytes> ReadWholeFile(const Path& path, std::size_t limit) {
  SecretBytes content;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::size_t size = 0;
  while (file.valid()) {
    // By doubling, so that a short file takes little locked memory.
    if (size == content.size()) content.resize(std::min(2 * size + 512, limit + 1));
    const ssize_t got = read(file.number(), &content[size], content.size() - size);
    if (got == 0) return ToSecretBytes(core::ByteView(content).first(size));
    if (got < 0 && errno != EINTR) break;
    if (got > 0) size += got;
    if (size > limit) return Error(reason::kInvalidArgument, "it is over ", limit >> 10, " KiB");
  }
  return Error(reason::kInvalidArgument, std::generic_category().message(errno));
}

void TrySync(const Path& file) {
  const Descriptor fd(open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (fd.valid()) fsync(fd.number());
  SyncDirectory(Resolve(file).parent_path()).IgnoreError();
}

absl::Status Publish(const Path& temporary, const Path& target) {
  if (renameat2(AT_FDCWD, temporary.c_str(), AT_FDCWD, target.c_str(), RENAME_NOREPLACE) != 0) {
    // Where a rename cannot promise to replace nothing, a link can.
    const bool unsupported = errno == EINVAL || errno == ENOSYS;
    if (!unsupported || link(temporary.c_str(), target.c_str()) != 0) {
      return FileError("create", target);
    }
    unlink(temporary.c_str());
  }
  return SyncDirectory(Resolve(target).parent_path());
}

}  // namespace mortise::keystore
