// The reads that SQLite and PostgreSQL share, since both keep rows in tables `keys` and `parts`.
#pragma once

#include <string>

#include "keystore/base/status.h"
#include "keystore/storage/storage.h"

namespace mortise::keystore {

// The SQL of the Snapshot functions of these names. Parameters must first appear in the order $1,
// $2, $3, since SQLite numbers them as it meets them.
struct TableQueries {
  std::string prefix;  // Of the tables' names.
  // Each database needs its own words for these to use its indexes.
  const char* row_names;
  const char* marked_key_names;
  const char* scheduled_key_names;

  std::string in_keys = " FROM " + prefix + "keys WHERE ";
  std::string in_parts_of_key = " FROM " + prefix + "parts WHERE key_name = $1 ";
  std::string key = "SELECT sealed, since, due, lookup_id" + in_keys + "name = $1";
  std::string part = "SELECT sealed, NULL, NULL, ''" + in_parts_of_key + "AND name = $2";
  std::string has_parts = "SELECT key_name" + in_parts_of_key + "LIMIT 1";
  std::string key_names =
      "SELECT name" + in_keys + "name >= $1 AND name < $2 ORDER BY name LIMIT $3";
  std::string part_names =
      "SELECT name" + in_parts_of_key + "AND name >= $2 AND name < $3 ORDER BY name LIMIT $4";
  std::string key_names_with_id =
      "SELECT name" + in_keys + "lookup_id = $1 AND name >= $2 ORDER BY name LIMIT $3";
};

// `row` begins with the columns sealed, since, due and lookup_id.
template <class Row>
KeyRow KeyRowOf(const Row& row, std::string_view name) {
  KeyRow key{std::string(name), row.Bytes(0), std::nullopt, row.Bytes(3)};
  if (!row.IsNull(1) || !row.IsNull(2)) key.schedule = {row.Integer(1), row.Integer(2)};
  return key;
}

// `Database` has Run(sql, values, on_row).
template <class Database>
class TableSnapshot : public RawSnapshot {
 public:
  absl::StatusOr<std::optional<KeyRow>> Row(const RowName& name) final {
    const std::string_view key_name = name.key_name, part = name.part;
    std::optional<KeyRow> found;
    const auto keep = [&](auto row) { found = KeyRowOf(row, key_name); };
    RETURN_IF_ERROR(part.empty() ? db().Run(sql_.key.c_str(), {key_name}, keep)
                                 : db().Run(sql_.part.c_str(), {key_name, part}, keep));
    return found;
  }

  absl::StatusOr<bool> HasParts(std::string_view key_name) final {
    ASSIGN_OR_RETURN(const auto found, Collect(sql_.has_parts.c_str(), {key_name}));
    return !found.empty();
  }
  Names KeyNames(std::string_view from, std::string_view until, std::size_t limit) final {
    return Collect(sql_.key_names.c_str(), {from, until, Count(limit)});
  }
  Names PartNames(std::string_view key_name, std::string_view from, std::string_view until,
                  std::size_t limit) final {
    return Collect(sql_.part_names.c_str(), {key_name, from, until, Count(limit)});
  }
  absl::StatusOr<std::vector<RowName>> RowNames(const RowName& after, std::size_t limit) final {
    std::vector<RowName> names;
    RETURN_IF_ERROR(
        db().Run(sql_.row_names,
                 {std::string_view(after.key_name), std::string_view(after.part), Count(limit)},
                 [&](auto row) { names.push_back({row.Bytes(0), row.Bytes(1)}); }));
    return names;
  }
  Names MarkedKeyNames(std::string_view mark, std::string_view from, std::size_t limit) final {
    return Collect(sql_.marked_key_names, {mark, from, Count(limit)});
  }
  Names KeyNamesWithId(std::string_view lookup_id, std::string_view from, std::size_t limit) final {
    return Collect(sql_.key_names_with_id.c_str(), {lookup_id, from, Count(limit)});
  }
  Names ScheduledKeyNames(std::int64_t due_by, std::int64_t since_after, std::size_t offset,
                          std::size_t limit) final {
    return Collect(sql_.scheduled_key_names, {due_by, since_after, Count(limit), Count(offset)});
  }

 protected:
  // `sql` must live for as long as the process, since SQLite's statements are cached by address.
  explicit TableSnapshot(const TableQueries& sql) : sql_(sql) {}

  virtual Database& db() = 0;

  // The first column of each row.
  Names Collect(const char* sql, typename Database::Values values) {
    std::vector<std::string> names;
    RETURN_IF_ERROR(db().Run(sql, values, [&](auto row) { names.push_back(row.Bytes(0)); }));
    return names;
  }

 private:
  static std::int64_t Count(std::size_t count) { return static_cast<std::int64_t>(count); }

  const TableQueries& sql_;
};

}  // namespace mortise::keystore
