#include "keystore/services/backup/backups.h"
#include "server/dispatch/call.h"
#include "server/services/services.h"

namespace mortise::server {

void AddBackupService(Router& router, keystore::KeyStore& store) {
  router.Add(store.backups(), &keystore::Backups::BeginBackup, Queue::kBackground);
  router.Add(store.backups(), &keystore::Backups::ReadBackup, Queue::kBulk);
}

}  // namespace mortise::server
