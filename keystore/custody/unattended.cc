#include "keystore/custody/unattended.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "keystore/base/reasons.h"
#include "keystore/custody/key_file.h"
#include "keystore/custody/tpm.h"

namespace mortise::keystore {
namespace {

// An error with the reason of `second`, and the messages of both.
absl::Status BothFailures(const absl::Status& first, const absl::Status& second) {
  if (first.ok()) return second;
  const std::string name = ReasonOf(second);
  return Error({second.code(), name}, first.message(), "; and ", second.message());
}

}  // namespace

absl::StatusOr<StoreHeader::Unsealed> OpenUnattended(const StoreHeader& header,
                                                     const Options& options) {
  const auto has = [&](bool (stored::Protector::*kind)() const) {
    const auto& all = header.content().protectors();
    return std::any_of(all.begin(), all.end(), std::mem_fn(kind));
  };
  absl::Status failure;
  if (has(&stored::Protector::has_tpm)) {
    absl::StatusOr<StoreHeader::Unsealed> opened = header.Unseal(Tpm(options.tpm));
    if (opened.ok()) return opened;
    failure = opened.status();
  }
  if (has(&stored::Protector::has_key_file) && !options.key_file.empty()) {
    const absl::StatusOr<KeyFile> file = KeyFile::Read(options.key_file);
    absl::StatusOr<StoreHeader::Unsealed> opened = file.ok() ? header.Unseal(*file) : file.status();
    if (opened.ok()) return opened;
    failure = BothFailures(failure, opened.status());
  }
  RETURN_IF_ERROR(failure);
  return Error(reason::kWrongSecret, "the store cannot unseal itself: it needs a passphrase",
               has(&stored::Protector::has_key_file) ? " or a key file" : "");
}

absl::StatusOr<RootKeys> ReopenUnattended(const StoreHeader& header, const RootKeys& keys,
                                          const Options& options) {
  if (absl::StatusOr<RootKeys> same = header.Reopen(keys); same.ok()) return same;
  ASSIGN_OR_RETURN(StoreHeader::Unsealed opened, OpenUnattended(header, options));
  return std::move(opened.keys);
}

}  // namespace mortise::keystore
