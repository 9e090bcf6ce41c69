// The tables of a SQLite store, and the statements that read and write them. docs/storage.md lists
// them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "keystore/storage/connection.h"
#include "keystore/storage/sqlite_survey.h"
#include "keystore/storage/table_snapshot.h"

namespace mortise::keystore::sqlite {

inline constexpr std::size_t kDatabasePageBytes = 4096;

// Without a roster. A new store is filled first, and then gets one as a store of format 1 does.
absl::Status CreateTables(Connection& db, std::string_view header);
// Refuses a file that is no store, or that has a newer format.
absl::Status CheckFormat(Connection& db, const Path& file);
absl::StatusOr<bool> HasRoster(Connection& db);

// Both are transactions of their own. The first replaces what a migration that was cut short left.
absl::Status CreateRosterTables(Connection& db);
absl::Status DropIndexesOfFormat1(Connection& db);

// Whether the definitions of the tables that hold records are undamaged.
absl::StatusOr<bool> TablesAreAsCreated(Connection& db);
// Why a store takes no change.
absl::Status DamagedLayout();

// Which of the roster's two tables a change writes to.
enum class RosterTables { kBoth, kFirst, kSecond };
// Within a transaction.
absl::Status WriteChange(Connection& db, const Change& change,
                         const std::vector<RosterNode>& roster, RosterTables tables);
// Within a transaction. Grows the file until it has free pages for the logins on a full disk.
absl::Status KeepFreePages(Connection& db, RosterTables tables);

class TableReader : public TableSnapshot<Connection> {
 public:
  TableReader();

  bool has_roster() const override { return has_roster_; }
  absl::StatusOr<std::string> Header() override;
  absl::StatusOr<Copies> RosterCopies(std::int64_t id) override;
  absl::StatusOr<std::vector<std::string>> StructuralFaults() override;
  absl::StatusOr<std::vector<KeyRow>> Strays(const RowName& name, Opens opens) override;
  absl::StatusOr<std::vector<RowName>> SurveyedRowNames(const RowName& after, std::size_t limit,
                                                        Opens opens) override;

  void set_has_roster(bool has_roster) { has_roster_ = has_roster; }

 private:
  virtual SqliteSurvey& survey() = 0;

  bool has_roster_ = false;
};

}  // namespace mortise::keystore::sqlite
