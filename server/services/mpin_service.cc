#include "keystore/services/mpin/realms.h"
#include "server/dispatch/call.h"
#include "server/services/services.h"

namespace mortise::server {

void AddMPinService(Router& router, keystore::KeyStore& store) {
  using keystore::MPinRealms;
  MPinRealms& realms = store.mpin();
  router.Add(realms, &MPinRealms::IssueClientSecret, Lane::kBulk);
  router.Add(realms, &MPinRealms::IssueTimePermit, Lane::kBulk);
  router.Add(realms, &MPinRealms::IssueServerSecret, Lane::kBulk);
  router.Add(realms, &MPinRealms::ImportServerSecret, Lane::kDisk);
  router.Add(realms, &MPinRealms::Authenticate, Lane::kLogin);
  router.Add(realms, &MPinRealms::Challenge, Lane::kLogin);
  router.Add(realms, &MPinRealms::Respond, Lane::kLogin);
  // Not among the logins, so that a flood of those cannot hold up a revocation.
  router.Add(realms, &MPinRealms::GetIdentity, Lane::kRead);
  router.Add(realms, &MPinRealms::SetIdentityState, Lane::kDisk);
  router.Add(realms, &MPinRealms::ListIdentities, Lane::kBulk);
  router.Add(realms, &MPinRealms::ForgetStrangers, Lane::kDisk);
}

}  // namespace mortise::server
