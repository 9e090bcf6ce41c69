// SQLite trusts its list of free pages. If damage makes that list name a page in use, a later
// change overwrites the page, and with it keys or the store's header.
#pragma once

#include "keystore/storage/connection.h"

namespace mortise::keystore::sqlite {

// Within a transaction. Whether a page has two uses, of which one may be as a free page. It reads
// the whole store only if a free page is not blank, as after a power cut.
absl::StatusOr<bool> MayOverwriteAPageInUse(Connection& db);

}  // namespace mortise::keystore::sqlite
