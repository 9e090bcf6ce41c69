#include "common/destination.h"

#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "common/file_error.h"

namespace mortise::common {
namespace {

// A link there stands for an open file, and not for the path that it shows.
bool IsInProc(const std::filesystem::path& folder) {
  struct statfs system{};
  return statfs(folder.c_str(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

}  // namespace

absl::StatusOr<Destination> Destination::Of(const std::string& path) {
  if (path == "-" || path == "/dev/stdout") return OfDescriptor(STDOUT_FILENO, "standard output");
  Destination place{Kind::kFile, path, path, path, std::nullopt};
  // The kernel follows the links first, and so refuses a loop or a link that it does not trust.
  if (struct stat found{}; stat(path.c_str(), &found) == 0) {
    if (S_ISDIR(found.st_mode)) return FileError("write", path, EISDIR);
    if (!S_ISREG(found.st_mode)) place.kind = Kind::kSpecial;
    place.existing = found;
  } else if (errno != ENOENT) {
    return FileError("write", path, errno);
  }
  constexpr int kMaxLinks = 40;  // As in the kernel.
  for (int links = 0; links <= kMaxLinks; ++links) {
    std::error_code not_a_link;
    const std::filesystem::path next = std::filesystem::read_symlink(place.target, not_a_link);
    if (not_a_link) return place;
    const bool is_descriptor = IsInProc(place.folder());
    place.target = place.target.parent_path() / next;
    if (!is_descriptor) continue;
    place.kind = Kind::kDescriptor;
    return place;
  }
  return FileError("write", path, ELOOP);
}

Destination Destination::OfDescriptor(int descriptor, std::string name) {
  const std::string path = "/proc/self/fd/" + std::to_string(descriptor);
  std::error_code no_proc;
  Destination place{Kind::kDescriptor, std::move(name), path,
                    std::filesystem::read_symlink(path, no_proc), std::nullopt};
  if (struct stat found{}; fstat(descriptor, &found) == 0) place.existing = found;
  return place;
}

std::filesystem::path Destination::folder() const {
  return target.has_parent_path() ? target.parent_path() : ".";
}

bool Destination::Is(const struct stat& file) const {
  return existing && existing->st_dev == file.st_dev && existing->st_ino == file.st_ino;
}

bool Destination::IsSameAs(const Destination& other) const {
  if (existing || other.existing) return other.existing && Is(*other.existing);
  std::error_code no_folder;
  return target.filename() == other.target.filename() &&
         std::filesystem::equivalent(folder(), other.folder(), no_folder);
}

bool Destination::StoresBytes() const {
  return !existing || S_ISREG(existing->st_mode) || S_ISBLK(existing->st_mode);
}

}  // namespace mortise::common
