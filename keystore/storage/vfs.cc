// The two ways in which a connection reaches the store's file.
#include "keystore/storage/vfs_shim.h"

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

namespace mortise::keystore {
namespace {

using Page = std::vector<core::Byte>;

// SQLite writes a database in whole pages, laid out as https://sqlite.org/fileformat.html says.
class ScrubbingVfs final : public VfsShim {
  // Rows are in the leaves of tables. No other page starts with this byte: overflow and free-list
  // pages start with a big-endian page number, which Connection keeps under 2^24.
  static constexpr core::Byte kTableLeaf = 0x0d;
  static constexpr std::size_t kLeafHeaderBytes = 8;

  int Write(const File& file, std::int64_t offset, core::ByteView bytes) override {
    if (!file.is_database || bytes[0] != kTableLeaf) return VfsShim::Write(file, offset, bytes);
    // Two-byte row pointers grow up from the header, and the rows down from the end.
    const std::size_t rows = core::LoadBigEndian<std::uint16_t>(&bytes[3]);
    const std::size_t gap_begin = kLeafHeaderBytes + 2 * rows;
    const std::size_t gap_end = core::LoadBigEndian<std::uint16_t>(&bytes[5]);
    Page page(bytes.begin(), bytes.end());
    if (gap_begin < gap_end && gap_end <= page.size()) {
      std::fill(page.data() + gap_begin, page.data() + gap_end, 0);
    }
    return VfsShim::Write(file, offset, page);
  }
};

class OverlayVfs final : public VfsShim {
  int Open(const File& file, int flags, int* granted_flags) override {
    if (granted_flags != nullptr) *granted_flags = flags;
    const int to_write = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
    return VfsShim::Open(file, (flags & ~to_write) | SQLITE_OPEN_READONLY, nullptr);
  }

  // The journal is the only file that SQLite deletes, or looks for and finds.
  int Delete(const char* /*path*/, bool /*sync_directory*/) override {
    journal_deleted_ = true;
    return SQLITE_OK;
  }
  int Access(const char* path, int flags, int* result) override {
    *result = 0;
    return journal_deleted_ ? SQLITE_OK : VfsShim::Access(path, flags, result);
  }

  // No read crosses from one page to the next.
  int Read(const File& file, std::int64_t offset, core::MutableBytes out) override {
    auto page = pages_.upper_bound(offset);
    if (file.is_database && page != pages_.begin()) {
      --page;
      const auto skipped = static_cast<std::uint64_t>(offset - page->first);
      if (skipped + out.size() <= page->second.size()) {
        core::Copy(core::ByteView(page->second).subspan(skipped, out.size()), out);
        return SQLITE_OK;
      }
    }
    return VfsShim::Read(file, offset, out);
  }
  int Write(const File& file, std::int64_t offset, core::ByteView bytes) override {
    if (!file.is_database) return SQLITE_READONLY;
    pages_[offset].assign(bytes.begin(), bytes.end());
    return SQLITE_OK;
  }

  // A store never shrinks, so a rollback can only cut it back.
  int Truncate(const File& file, std::int64_t size) override {
    if (!file.is_database) return SQLITE_READONLY;
    size_ = size;
    return SQLITE_OK;
  }
  int Size(const File& file, sqlite3_int64* size) override {
    if (!file.is_database || !size_) return VfsShim::Size(file, size);
    *size = *size_;
    return SQLITE_OK;
  }

  int Sync(const File& /*file*/, int /*flags*/) override { return SQLITE_OK; }
  int Lock(const File& file, int /*level*/) override {
    return VfsShim::Lock(file, SQLITE_LOCK_SHARED);
  }

  std::map<std::int64_t, Page> pages_;  // By offset.
  std::optional<std::int64_t> size_;
  bool journal_deleted_ = false;
};

}  // namespace

std::unique_ptr<VfsShim> NewScrubbingVfs() { return std::make_unique<ScrubbingVfs>(); }
std::unique_ptr<VfsShim> NewOverlayVfs() { return std::make_unique<OverlayVfs>(); }

}  // namespace mortise::keystore
