#include "keystore/services/certificates/certificate_manager.h"
#include "server/dispatch/call.h"
#include "server/services/services.h"

namespace mortise::server {

void AddCertificateService(Router& router, keystore::KeyStore& store) {
  using keystore::CertificateManager;
  CertificateManager& certificates = store.certificates();
  router.Add(certificates, &CertificateManager::CreateCsr, Queue::kBulk);
  router.Add(certificates, &CertificateManager::SelfSign, Queue::kBulk);
  router.Add(certificates, &CertificateManager::SetCertificateChain, Queue::kDisk);
  router.Add(certificates, &CertificateManager::GetCertificateChain, Queue::kRead);
}

}  // namespace mortise::server
