#include "keystore/services/backup/entry.h"

namespace mortise::keystore {
namespace {

constexpr std::size_t kEntryLengthBytes = 4;

void AppendEntryField(core::ByteView field, SecretBytes& chunk) {
  const std::size_t start = chunk.size();
  chunk.resize(start + kEntryLengthBytes + field.size());
  core::StoreBigEndian(static_cast<std::uint32_t>(field.size()), &chunk[start]);
  core::Copy(field, core::MutableBytes(chunk).last(field.size()));
}

std::optional<core::ByteView> TakeEntryField(core::ByteView& chunk) {
  if (chunk.size() < kEntryLengthBytes) return std::nullopt;
  const std::size_t length = core::LoadBigEndian<std::uint32_t>(chunk.data());
  const core::ByteView rest = chunk.subspan(kEntryLengthBytes);
  if (length > rest.size()) return std::nullopt;
  chunk = rest.subspan(length);
  return rest.first(length);
}

}  // namespace

void BackupEntry::AppendTo(SecretBytes& chunk) const {
  chunk.push_back(static_cast<core::Byte>(kind));
  AppendEntryField(core::AsBytes(name), chunk);
  AppendEntryField(content, chunk);
}

std::optional<BackupEntry> BackupEntry::TakeFrom(core::ByteView& chunk) {
  if (chunk.empty()) return std::nullopt;
  const auto kind = static_cast<Kind>(chunk[0]);
  chunk = chunk.subspan(1);
  const std::optional<core::ByteView> name = TakeEntryField(chunk);
  const std::optional<core::ByteView> content = TakeEntryField(chunk);
  if (!name || !content) return std::nullopt;
  return BackupEntry{kind, core::AsText(*name), *content};
}

}  // namespace mortise::keystore
