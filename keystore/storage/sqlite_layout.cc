#include "keystore/storage/sqlite_layout.h"

#include <algorithm>
#include <initializer_list>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "keystore/base/status.h"
#include "keystore/storage/sqlite_tables.h"

namespace mortise::keystore::sqlite {
namespace {

constexpr char kFindingsHeading[] = "*** in database";

// `finding` is a line of quick_check's. One that is not known here allows nothing.
SafeWrites SafeWritesDespite(absl::string_view finding) {
  const auto says = [finding](std::initializer_list<const char*> phrases) {
    return std::any_of(phrases.begin(), phrases.end(),
                       [finding](const char* words) { return absl::StrContains(finding, words); });
  };
  // SQLite writes to no page that it cannot read, cannot parse or does not reach.
  if (says({kFindingsHeading, "unable to get the page", "failed to get page", "btreeInitPage",
            "free space corruption", "never used"})) {
    return SafeWrites::kAll;
  }
  // These lie within one page, so only a change to its table can spread them.
  if (says({"Multiple uses for byte", "Extends off end", "out of range", "Fragmentation",
            "out of order"})) {
    return SafeWrites::kNewTables;
  }
  return SafeWrites::kNone;
}

}  // namespace

absl::StatusOr<SafeWrites> InspectLayout(Connection& db) {
  ASSIGN_OR_RETURN(const bool intact, TablesAreAsCreated(db));
  if (!intact) return SafeWrites::kNone;

  SafeWrites safe = SafeWrites::kAll;
  // The findings about pages come as one string, which may have 1 MiB, and each has less than 128
  // bytes. The pages that are never used come last, and there can be any number of those.
  const absl::Status checked = db.Run("PRAGMA quick_check(8000)", {}, [&](Connection::Row row) {
    const std::string findings = row.Bytes(0);
    if (!absl::StartsWith(findings, kFindingsHeading)) return;  // "ok", or about one row's values.
    for (const absl::string_view line : absl::StrSplit(findings, '\n', absl::SkipEmpty())) {
      safe = std::min(safe, SafeWritesDespite(line));
    }
  });
  // The check goes on to read the rows, where the store works around damage.
  if (!absl::IsDataLoss(checked)) RETURN_IF_ERROR(checked);
  return safe;
}

}  // namespace mortise::keystore::sqlite
