#include "keystore/keyring/stored_chains.h"

#include <algorithm>
#include <cstdint>
#include <string>

#include "common/unset_clock.h"
#include "keystore/base/reasons.h"
#include "keystore/keyring/key_editor.h"

namespace mortise::keystore {
namespace {

// The clock's time, or if the clock has not been set, the latest time that is known to have passed.
std::int64_t SecondsKnownToHavePassed(const StoredKey& key, std::int64_t clock) {
  if (clock >= kEarliestTrueSecond) return clock;
  std::int64_t passed = kEarliestTrueSecond;
  for (const v1::KeyVersion& version : key.record.recent()) {
    passed = std::max(passed, version.create_time().seconds());
  }
  return passed;
}

}  // namespace

std::string UtcMinuteOf(std::int64_t seconds) {
  return absl::FormatTime("%Y-%m-%d %H:%M UTC", absl::FromUnixSeconds(seconds),
                          absl::UTCTimeZone());
}

absl::Status CheckChainNotExpired(const StoredKey& key, const v1::KeyVersion& previous,
                                  const v1::KeyVersion& next, absl::Time now) {
  if (!next.has_certificate_expire_time()) return absl::OkStatus();
  const std::int64_t expiry = next.certificate_expire_time().seconds();
  const std::int64_t clock = absl::ToUnixSeconds(now);
  if (expiry >= SecondsKnownToHavePassed(key, clock)) return absl::OkStatus();
  // No worse by any clock. So renewals go on under a clock that is years ahead.
  if (previous.has_certificate_expire_time() &&
      expiry >= previous.certificate_expire_time().seconds()) {
    return absl::OkStatus();
  }
  return Error(reason::kCertificateExpired, "the certificate for version ", next.version(),
               " of key ", Quote(key.name), ", or an issuer in its chain, expired at ",
               UtcMinuteOf(expiry), ", and the daemon's clock says ", UtcMinuteOf(clock),
               ": get a current chain, or use force (--force)");
}

absl::StatusOr<stored::CertificateChain> ReadChain(Records::Reader& reader, const StoredKey& key,
                                                   const v1::KeyVersion& version) {
  if (!version.has_certificate_expire_time()) {
    return Error(reason::kNoCertificate, "version ", version.version(), " of key ", Quote(key.name),
                 " has no certificate: store its chain first");
  }
  const std::string name = CertificateRecord(version.version());
  ASSIGN_OR_RETURN(const std::optional<SecretBytes> record, reader.Part(key, name));
  stored::CertificateChain chain;
  if (SplitRecord(record, chain)) return chain;
  return Error(reason::kDamagedRecord, "key ", Quote(key.name), " is damaged: its record ",
               Quote(name), " is missing. Store the chain again");
}

}  // namespace mortise::keystore
