#include "keystore/services/wrapping/key_wrapping.h"
#include "server/dispatch/call.h"
#include "server/services/services.h"

namespace mortise::server {

void AddWrappingService(Router& router, keystore::KeyStore& store) {
  using keystore::KeyWrapping;
  KeyWrapping& wrapping = store.wrapping();
  router.Add(wrapping, &KeyWrapping::ExportKey, Queue::kDisk);
  router.Add(wrapping, &KeyWrapping::ExportServerSecret, Queue::kBulk);
  router.Add(wrapping, &KeyWrapping::ImportWrappedKey, Queue::kDisk);
}

}  // namespace mortise::server
