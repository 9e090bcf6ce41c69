#include "client/command/file_access.h"

#include <linux/limits.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "absl/strings/str_cat.h"
#include "client/command/outcome.h"

namespace mortise::cli {
namespace {

constexpr char kAclAttribute[] = "system.posix_acl_access";
constexpr char kSelinuxAttribute[] = "security.selinux";

mode_t DefaultMode() {
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

// Empty if the file has none.
std::string AttributeOf(const Destination& place, const char* name) {
  std::string value(XATTR_SIZE_MAX, '\0');
  value.resize(
      std::max<ssize_t>(getxattr(place.path.c_str(), name, value.data(), value.size()), 0));
  return value;
}

// Nobody chooses to open a secret to all, and what `touch` would have given is no choice either.
bool ReadersWereChosen(const struct stat& old, bool has_acl) {
  if ((old.st_mode & S_IRWXO) != 0) return false;
  return has_acl || (old.st_mode & 0777) != DefaultMode() || old.st_gid != getegid();
}

// In a folder like /tmp, anyone can make the file first, and would then own the secret. The kernel
// has the same test for the shell's >, as fs.protected_regular.
bool MayBePlanted(const Destination& place, const struct stat& old) {
  struct stat folder{};
  return stat(place.folder().c_str(), &folder) == 0 && (folder.st_mode & S_ISVTX) != 0 &&
         (folder.st_mode & S_IWOTH) != 0 && old.st_uid != geteuid() && old.st_uid != folder.st_uid;
}

}  // namespace

absl::Status SetAccess(int descriptor, const Destination& place, Secrecy secrecy) {
  const bool secret = secrecy == Secrecy::kSecret;
  if (!place.existing) {
    if (!secret) fchmod(descriptor, DefaultMode());  // FAT has no modes.
    return absl::OkStatus();
  }
  const struct stat& old = *place.existing;
  if (secret && MayBePlanted(place, old)) {
    return absl::InvalidArgumentError(absl::StrCat(
        place.name, " belongs to user ", old.st_uid,
        ", in a folder where anyone can make files: write the secret to another folder"));
  }
  struct stat made{};
  if (fstat(descriptor, &made) != 0) return FileError("write", place.name, errno);
  if ((made.st_uid != old.st_uid || made.st_gid != old.st_gid) &&
      fchown(descriptor, old.st_uid, old.st_gid) != 0) {
    return absl::InvalidArgumentError(absl::StrCat(
        "cannot replace ", place.name, " and keep its owner and group, ", old.st_uid, ":",
        old.st_gid, ": run this as that user or as root, or remove the file first"));
  }

  const std::string acl = AttributeOf(place, kAclAttribute);
  const bool owner_alone = secret && !ReadersWereChosen(old, !acl.empty());
  if (owner_alone || acl.empty()) {
    fremovexattr(descriptor, kAclAttribute);  // The folder's default may have given it one.
  } else if (fsetxattr(descriptor, kAclAttribute, acl.data(), acl.size(), 0) != 0) {
    return FileError("keep the ACL of", place.name, errno);
  }
  // Where the policy forbids this, the file has the label that the policy gives it.
  if (const std::string label = AttributeOf(place, kSelinuxAttribute); !label.empty()) {
    fsetxattr(descriptor, kSelinuxAttribute, label.data(), label.size(), 0);
  }
  fchmod(descriptor, old.st_mode & (owner_alone ? 0700 : 0777));
  return absl::OkStatus();
}

}  // namespace mortise::cli
