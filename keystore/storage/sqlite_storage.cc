#include "keystore/storage/sqlite_storage.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "keystore/base/deadline.h"
#include "keystore/base/reasons.h"
#include "keystore/storage/reserve.h"
#include "keystore/storage/sqlite_layout.h"
#include "keystore/storage/sqlite_tables.h"

namespace mortise::keystore {
namespace {

using sqlite::RosterTables;
using sqlite::SafeWrites;

Path JournalOf(const Path& file) { return file.native() + "-journal"; }

absl::Status NoStore(const Path& folder) {
  return Error(reason::kStoreNotFound, "there is no store in ", QuotePath(folder),
               ": check that its disk is mounted, or make a new store with --init");
}

absl::Status BuildStore(const Path& file, std::string_view header) {
  // SQLite would let others read the file. Its journals take this mode too.
  if (!Descriptor(open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)).valid()) {
    return FileError("create", file);
  }
  ASSIGN_OR_RETURN(const auto db, Connection::Open(file, Connection::Mode::kDirect));
  return sqlite::CreateTables(*db, header);
}

// Root makes the store, since the key file is root's, and the daemon's own user opens it.
absl::Status GiveToFolderOwner(const Path& file) {
  struct stat folder{};
  if (geteuid() != 0 || stat(file.parent_path().c_str(), &folder) != 0 || folder.st_uid == 0) {
    return absl::OkStatus();
  }
  if (lchown(file.c_str(), folder.st_uid, folder.st_gid) != 0) return FileError("hand over", file);
  TrySync(file);
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<Connection>> Connect(const Path& file, Connection::Mode mode) {
  ASSIGN_OR_RETURN(auto db, Connection::Open(file, mode));
  RETURN_IF_ERROR(sqlite::CheckFormat(*db, file));
  return db;
}

// A file's device and inode. Nothing, if there is no such file.
using FileId = std::optional<std::pair<dev_t, ino_t>>;
FileId IdOfFile(const Path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) return std::nullopt;
  return std::pair(status.st_dev, status.st_ino);
}

// With a rollback journal, a commit shuts out every reader, so one connection does as well as
// several, and needs no polling. A commit first lets through every reader that is already waiting,
// so a read waits for one commit at most, however many commits are queued.
class SqliteStorage final : public Storage {
 public:
  SqliteStorage(Path file, std::optional<DataFolder> lock)
      : file_(std::move(file)),
        lock_(std::move(lock)),
        reserve_(file_.native() + "-reserve", JournalOf(file_)) {}

  absl::StatusOr<std::unique_ptr<RawSnapshot>> Read() override {
    auto snapshot = std::make_unique<SqliteSnapshot>(*this);
    if (db_ != nullptr && BeginReading(*snapshot).ok()) return snapshot;
    RETURN_IF_ERROR(Reconnect());
    RETURN_IF_ERROR(BeginReading(*snapshot));
    return snapshot;
  }

  absl::Status Commit(const Change& change, const std::vector<RosterNode>& roster) override {
    const bool fills_new_tables = migrating_ && !change.ChangesRows() && !change.header;
    RETURN_IF_ERROR(
        CheckLayoutAllows(fills_new_tables ? SafeWrites::kNewTables : SafeWrites::kAll));
    const WriteLock lock(*this);
    if (change.ChangesRows()) {
      // Through a damaged index, a write would miss its row, or land on another.
      if (survey_.TakeNeedToReindex()) Transact([&] { return db_->Run("REINDEX"); }).IgnoreError();
      survey_.NoteChangeOfRows();
    }
    absl::Status status = WriteAroundDamage(change, roster, /*from_reserve=*/false);
    writable_ = status.ok();
    if (change.may_use_reserve && HasReason(status, reason::kDiskFull) && reserve_.Lend()) {
      status = WriteAroundDamage(change, roster, /*from_reserve=*/true);
    }
    reserve_.WipeIfLent();
    return status;
  }

  // In many transactions, so that keys are read in between. A program that knows only format 1
  // ignores the tables of a migration that was cut short.
  absl::Status Migrate(absl::FunctionRef<absl::Status(Storage&)> write_roster) override {
    RETURN_IF_ERROR(CheckLayoutAllows(SafeWrites::kNewTables));
    {
      const WriteLock lock(*this);
      absl::Status status = CheckRoomToMigrate();
      if (status.ok()) status = Transact([&] { return sqlite::CreateRosterTables(*db_); });
      writable_ = status.ok();
      RETURN_IF_ERROR(status);
    }
    migrating_ = true;
    const absl::Status written = write_roster(*this);
    migrating_ = false;
    RETURN_IF_ERROR(written);
    // Nothing reads format 1's indexes any more, so they do no harm if they stay.
    if (!lock_ || !CheckLayoutAllows(SafeWrites::kAll).ok()) return absl::OkStatus();
    const WriteLock lock(*this);
    Transact([&] { return sqlite::DropIndexesOfFormat1(*db_); }).IgnoreError();
    return absl::OkStatus();
  }

  absl::Status CheckInPlace() override {
    const SqliteSnapshot turn(*this);
    db_->ForgetPages();
    return CheckSameFile();
  }

  void KeepReserve() override {
    const std::lock_guard one_writer(commit_mutex_);
    reserve_.Keep();
  }

  void NoteDamage() override { damage_was_met_ = true; }
  std::uint64_t key_count() const override { return key_count_; }
  bool writable() const override { return writable_; }

 private:
  class SqliteSnapshot final : public sqlite::TableReader {
   public:
    explicit SqliteSnapshot(SqliteStorage& storage) : storage_(storage) {
      ++storage_.reads_asked_;
      storage_.mutex_.lock();
    }
    ~SqliteSnapshot() override {
      if (storage_.db_ != nullptr) storage_.db_->EndTransaction();
      ++storage_.reads_done_;
      storage_.read_done_.notify_one();
      storage_.mutex_.unlock();
    }

   private:
    Connection& db() override { return *storage_.db_; }
    SqliteSurvey& survey() override { return storage_.survey_; }

    SqliteStorage& storage_;
  };

  class WriteLock {
   public:
    explicit WriteLock(SqliteStorage& storage)
        : one_writer_(storage.commit_mutex_), lock_(storage.mutex_) {
      const std::uint64_t earlier_reads = storage.reads_asked_;
      storage.read_done_.wait(lock_, [&] { return storage.reads_done_ >= earlier_reads; });
    }

   private:
    const std::lock_guard<std::mutex> one_writer_;
    std::unique_lock<std::mutex> lock_;
  };

  // Its first read takes the file lock, and rolls back what a failed commit left.
  absl::Status BeginReading(SqliteSnapshot& snapshot) {
    RETURN_IF_ERROR(db_->Run("BEGIN"));
    const absl::StatusOr<bool> has_roster = sqlite::HasRoster(*db_);
    if (!has_roster.ok()) {
      db_->EndTransaction();
      return has_roster.status();
    }
    snapshot.set_has_roster(*has_roster);
    // Damage to the count must not keep the keys from being read.
    key_count_ = CountKeys().value_or(key_count_);
    return absl::OkStatus();
  }

  absl::StatusOr<std::int64_t> CountKeys() {
    return db_->Integer("SELECT max(keys, 0) FROM totals");
  }

  absl::Status CheckSameFile() const {
    if (IdOfFile(file_) == opened_) return absl::OkStatus();
    return Error(reason::kStoreReplaced, "the store ", QuotePath(file_),
                 " has been deleted or replaced while in use, so a change would be lost: save its "
                 "keys with `mortise backup` before the daemon stops, or put the file back");
  }

  // The roster takes less room than the rows. A migration that ran out half way would leave the
  // disk fuller than it was.
  absl::Status CheckRoomToMigrate() {
    ASSIGN_OR_RETURN(const std::int64_t pages, db_->Integer("PRAGMA page_count"));
    ASSIGN_OR_RETURN(const std::int64_t free_pages, db_->Integer("PRAGMA freelist_count"));
    const std::uint64_t needed = (pages - free_pages) * sqlite::kDatabasePageBytes + (192 << 10);
    // A new store is removed again if it does not fit.
    if (!lock_ || FreeBytes(file_).value_or(needed) >= needed) return absl::OkStatus();
    return Error(reason::kDiskFull, "there is no room to migrate the store ", QuotePath(file_),
                 ": free ", needed >> 10, " KiB on its disk");
  }

  // The overlay is for a journal that cannot be rolled back in place.
  absl::Status Reconnect() {
    RETURN_IF_ERROR(CheckSameFile());
    auto db = Connect(file_, Connection::Mode::kDirect);
    if (!db.ok() && Exists(JournalOf(file_))) {
      if (auto overlay = Connect(file_, Connection::Mode::kOverlay); overlay.ok()) {
        db = std::move(overlay);
      }
    }
    ASSIGN_OR_RETURN(db_, std::move(db));
    if (db_->read_only()) writable_ = false;
    return absl::OkStatus();
  }

  absl::Status InspectLayout() {
    RETURN_IF_ERROR(CheckSameFile());
    // On a connection of its own, so that keys are read meanwhile.
    ASSIGN_OR_RETURN(const auto db, Connection::Open(file_, Connection::Mode::kDirect));
    ASSIGN_OR_RETURN(safe_writes_, sqlite::InspectLayout(*db));
    return absl::OkStatus();
  }

  absl::Status CheckLayoutAllows(SafeWrites wanted) {
    constexpr std::int64_t kMicrosecondsInADay = 86'400'000'000;
    const std::lock_guard one_writer(commit_mutex_);
    absl::Status status;
    if (safe_writes_ == SafeWrites::kAll &&
        (damage_was_met_.exchange(false) || layout_trusted_.Passed())) {
      status = InspectLayout();
      layout_trusted_ = Deadline::After(status.ok() ? kMicrosecondsInADay : 0);
    }
    if (safe_writes_ < wanted) status = sqlite::DamagedLayout();
    if (!status.ok()) writable_ = false;
    return status;
  }

  // Runs `transaction`, and rolls back what it leaves open.
  absl::Status Transact(absl::FunctionRef<absl::Status()> transaction) {
    RETURN_IF_ERROR(CheckSameFile());
    if (db_->read_only()) {  // The disk may have recovered.
      ASSIGN_OR_RETURN(db_, Connect(file_, Connection::Mode::kDirect));
    }
    absl::Status status = transaction();
    db_->EndTransaction();
    db_->ForgetPages();
    RETURN_IF_ERROR(CheckSameFile());
    return status;
  }

  // Every change writes to the roster, so a damaged page of it must not stop them all.
  absl::Status WriteAroundDamage(const Change& change, const std::vector<RosterNode>& roster,
                                 bool from_reserve) {
    absl::Status status;
    for (const RosterTables tables :
         {RosterTables::kBoth, RosterTables::kFirst, RosterTables::kSecond}) {
      // Rolling back the previous try unlinked the journal, so lend the reserve again.
      if (from_reserve && tables != RosterTables::kBoth) reserve_.Lend();
      status = Transact([&]() -> absl::Status {
        RETURN_IF_ERROR(db_->Run("BEGIN IMMEDIATE"));
        RETURN_IF_ERROR(sqlite::WriteChange(*db_, change, roster, tables));
        if (!roster.empty() && !from_reserve) RETURN_IF_ERROR(sqlite::KeepFreePages(*db_, tables));
        return db_->Run("COMMIT");
      });
      if (!absl::IsDataLoss(status)) break;
    }
    if (status.ok()) key_count_ = CountKeys().value_or(key_count_);
    return status;
  }

  const Path file_;
  const FileId opened_ = IdOfFile(file_);
  const std::optional<DataFolder> lock_;  // Unless it is being built, under its builder's.
  std::atomic<std::uint64_t> key_count_ = 0;
  std::atomic<bool> writable_ = true;
  std::atomic<bool> migrating_ = false;
  std::atomic<bool> damage_was_met_ = false;  // Since the layout was inspected.
  std::atomic<std::uint64_t> reads_asked_ = 0;

  std::mutex commit_mutex_;  // Guards the next three.
  JournalReserve reserve_;
  Deadline layout_trusted_ = Deadline::After(0);
  SafeWrites safe_writes_ = SafeWrites::kAll;

  std::mutex mutex_;  // Guards the rest.
  std::condition_variable read_done_;
  std::uint64_t reads_done_ = 0;
  std::unique_ptr<Connection> db_;  // Never null after the first read.
  SqliteSurvey survey_;
};

}  // namespace

absl::StatusOr<DataFolder> DataFolder::Lock(const Path& path) {
  Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder.valid()) return errno == ENOENT ? NoStore(path) : FileError("open", path);
  if (flock(folder.number(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return FileError("lock", path);
    return Error(reason::kStoreInUse, "the store in ", QuotePath(path),
                 " is already in use by another process: stop that one first");
  }
  return DataFolder(Resolve(path), std::move(folder));
}

absl::Status DataFolder::CheckUnused() const {
  // A stray journal would be rolled back into the new store.
  for (const Path& file : {store_file(), JournalOf(store_file())}) {
    if (!Exists(file)) continue;
    return Error(reason::kStoreExists, QuotePath(file),
                 " already exists, and a store is never overwritten: choose another data folder");
  }
  return absl::OkStatus();
}

absl::Status CreateSqliteStorage(const DataFolder& folder, std::string_view header,
                                 absl::FunctionRef<absl::Status(std::unique_ptr<Storage>)> fill) {
  RETURN_IF_ERROR(folder.CheckUnused());
  const Path temporary = folder.store_file().native() + ".new";
  const auto remove_temporary = [&] {
    unlink(JournalOf(temporary).c_str());
    unlink(temporary.c_str());
  };
  remove_temporary();  // Left by a power cut.
  absl::Status status = BuildStore(temporary, header);
  auto storage = std::make_unique<SqliteStorage>(temporary, std::nullopt);
  if (status.ok()) status = storage->Read().status();
  if (status.ok()) status = fill(std::move(storage));
  if (status.ok()) status = GiveToFolderOwner(temporary);
  if (status.ok()) status = Publish(temporary, folder.store_file());
  remove_temporary();
  return status;
}

absl::StatusOr<std::unique_ptr<Storage>> OpenSqliteStorage(DataFolder folder) {
  const Path file = folder.store_file();
  if (!Exists(file)) return errno == ENOENT ? NoStore(file.parent_path()) : FileError("open", file);
  auto storage = std::make_unique<SqliteStorage>(file, std::move(folder));
  RETURN_IF_ERROR(storage->Read().status());
  return storage;
}

}  // namespace mortise::keystore
