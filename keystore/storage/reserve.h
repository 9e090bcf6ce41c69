// Room for SQLite's journal that a full disk cannot take away.
//
// It is a file of zeros. To lend it is to give it the journal's name as a second link: SQLite then
// writes into blocks that exist, and its commit removes only that name. No block is ever freed, so
// whatever is filling the disk cannot take one in between.
#pragma once

#include "keystore/storage/files.h"

namespace mortise::keystore {

// For one thread at a time. All is best effort: without a reserve, a change fails as on any full
// disk.
class JournalReserve {
 public:
  JournalReserve(Path file, Path journal) : file_(std::move(file)), journal_(std::move(journal)) {}

  // Makes the file if it is missing and there is room, and wipes it if it has been lent.
  void Keep();
  // Call it between transactions. False if there is nothing to lend.
  bool Lend();
  // A journal holds the old content of pages, which may be a version that is destroyed later.
  void WipeIfLent();

 private:
  enum class State { kUnknown, kBlank, kLent };

  // False while the file is missing, or still is the journal.
  bool MakeBlank(int open_flags);

  const Path file_;
  const Path journal_;
  State state_ = State::kUnknown;
};

}  // namespace mortise::keystore
