#include "keystore/services/mpin/realms.h"
#include "server/dispatch/call.h"
#include "server/services/services.h"

namespace mortise::server {

void AddMPinService(Router& router, keystore::KeyStore& store) {
  using keystore::MPinRealms;
  MPinRealms& realms = store.mpin();
  router.Add(realms, &MPinRealms::IssueClientSecret, Queue::kBulk);
  router.Add(realms, &MPinRealms::IssueTimePermit, Queue::kBulk);
  router.Add(realms, &MPinRealms::IssueServerSecret, Queue::kBulk);
  router.Add(realms, &MPinRealms::ImportServerSecret, Queue::kDisk);
  router.Add(realms, &MPinRealms::Authenticate, Queue::kLogin);
  router.Add(realms, &MPinRealms::Challenge, Queue::kLogin);
  router.Add(realms, &MPinRealms::Respond, Queue::kLogin);
  // Not among the logins, so that a flood of those cannot hold up a revocation.
  router.Add(realms, &MPinRealms::GetIdentity, Queue::kRead);
  router.Add(realms, &MPinRealms::SetIdentityState, Queue::kDisk);
  router.Add(realms, &MPinRealms::ListIdentities, Queue::kBulk);
  router.Add(realms, &MPinRealms::ForgetStrangers, Queue::kDisk);
}

}  // namespace mortise::server
