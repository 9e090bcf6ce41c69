// The few file operations that a store's durability rests on.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/descriptor.h"
#include "keystore/base/secure_memory.h"

namespace mortise::keystore {

using Path = std::filesystem::path;
using common::Descriptor;

// For a message: whole, in quotes, and escaped.
std::string QuotePath(const Path& path);

// "cannot <verb> <path>: <errno's text>", with the reason that errno calls for.
absl::Status FileError(std::string_view verb, const Path& path);

// Absolute, and free of symbolic links as far as it exists.
Path Resolve(const Path& path);
bool IsInside(const Path& path, const Path& directory);

// True for a dangling link too.
bool Exists(const Path& path);

// Makes what is missing of the path, durably, for its owner alone.
absl::Status MakeDirectories(const Path& directory);

// Reads to the end, so that a pipe works too. An error's message has the cause, but not the path.
absl::StatusOr<SecretBytes> ReadWholeFile(const Path& path, std::size_t limit);

// The bytes that this process may still write to the disk of `path`, if the disk reports that.
std::optional<std::uint64_t> FreeBytes(const Path& path);

absl::Status SyncDirectory(const Path& directory);
// For a file that someone else made, which may be a pipe or on a read-only disk.
void TrySync(const Path& file);

// Gives a synced file its name in the same directory, durably, unless that name is taken.
absl::Status Publish(const Path& temporary, const Path& target);

}  // namespace mortise::keystore
