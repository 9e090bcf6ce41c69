#include "keystore/storage/sqlite_free_pages.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "keystore/base/bytes.h"
#include "keystore/base/status.h"
#include "keystore/storage/sqlite_tables.h"

namespace mortise::keystore::sqlite {
namespace {

using DatabasePage = std::array<core::Byte, kDatabasePageBytes>;

bool ReadDatabasePage(Connection& db, std::uint32_t number, DatabasePage& page) {
  return number != 0 &&
         db.ReadFile(std::int64_t{number - 1} * std::int64_t{kDatabasePageBytes}, page);
}

std::uint32_t WordOfPage(const DatabasePage& page, std::size_t index) {
  return core::LoadBigEndian<std::uint32_t>(&page[4 * index]);
}

// secure_delete zeroes each page that is freed, and no page in use is all zeros. The file's ninth
// word names the list's first page. Each of those has the next one, a count, and the free pages.
// A page that is listed twice is blank today, but would be handed out again once it is in use.
bool FreePagesAreBlankAndDistinct(Connection& db, std::int64_t left) {
  DatabasePage list;
  DatabasePage page;
  std::vector<std::uint32_t> listed;
  if (!ReadDatabasePage(db, 1, list)) return false;
  for (std::uint32_t next = WordOfPage(list, 8); next != 0; next = WordOfPage(list, 0)) {
    if (!ReadDatabasePage(db, next, list)) return false;
    listed.push_back(next);
    const std::uint32_t count = WordOfPage(list, 1);
    left -= std::int64_t{count} + 1;
    if (left < 0 || count > kDatabasePageBytes / 4 - 2) return false;
    for (std::size_t i = 0; i < count; ++i) {
      listed.push_back(WordOfPage(list, 2 + i));
      if (!ReadDatabasePage(db, listed.back(), page) || page != DatabasePage{}) return false;
    }
  }
  std::sort(listed.begin(), listed.end());
  return left == 0 && std::adjacent_find(listed.begin(), listed.end()) == listed.end();
}

}  // namespace

absl::StatusOr<bool> MayOverwriteAPageInUse(Connection& db) {
  ASSIGN_OR_RETURN(const std::int64_t free_pages, db.Integer("PRAGMA freelist_count"));
  if (FreePagesAreBlankAndDistinct(db, free_pages)) return false;
  bool shared = false;
  // The findings come as one string, which may have 1 MiB, and each has less than 128 bytes. Second
  // references come before the pages that are never used, of which there can be any number.
  const absl::Status checked = db.Run("PRAGMA quick_check(8000)", {}, [&](Connection::Row row) {
    shared |= row.Bytes(0).find("2nd reference") != std::string::npos;
  });
  // The store works around other damage.
  if (!absl::IsDataLoss(checked)) RETURN_IF_ERROR(checked);
  return shared;
}

}  // namespace mortise::keystore::sqlite
