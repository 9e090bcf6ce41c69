// The gRPC services. Each is one file that adds its methods to the router.
#pragma once

#include <functional>
#include <utility>

#include "keystore/store/key_store.h"
#include "server/dispatch/router.h"

namespace mortise::server {

class AuditLog;
class Report;
using FillReport = std::function<void(Report&)>;

void AddAuditService(Router& router, AuditLog& log);
void AddKeyService(Router& router, keystore::KeyStore& store);
void AddCryptoService(Router& router, keystore::KeyStore& store);
void AddMPinService(Router& router, keystore::KeyStore& store);
void AddBlsService(Router& router, keystore::KeyStore& store);
void AddWrappingService(Router& router, keystore::KeyStore& store);
void AddCertificateService(Router& router, keystore::KeyStore& store);
void AddSealService(Router& router, keystore::KeyStore& store);
void AddBackupService(Router& router, keystore::KeyStore& store);
void AddTokenService(Router& router, keystore::KeyStore& store);
void AddMetricsService(Router& router, FillReport fill);

inline Router MakeRouter(keystore::KeyStore& store, AuditLog& audit, FillReport metrics) {
  Router router;
  AddAuditService(router, audit);
  AddKeyService(router, store);
  AddCryptoService(router, store);
  AddMPinService(router, store);
  AddBlsService(router, store);
  AddWrappingService(router, store);
  AddCertificateService(router, store);
  AddSealService(router, store);
  AddBackupService(router, store);
  AddTokenService(router, store);
  AddMetricsService(router, std::move(metrics));
  return router;
}

}  // namespace mortise::server
