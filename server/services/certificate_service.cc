#include "keystore/services/certificates/certificate_manager.h"
#include "server/dispatch/call.h"
#include "server/services/services.h"

namespace mortise::server {

void AddCertificateService(Router& router, keystore::KeyStore& store) {
  using keystore::CertificateManager;
  CertificateManager& certificates = store.certificates();
  router.Add(certificates, &CertificateManager::CreateCsr, Lane::kBulk);
  router.Add(certificates, &CertificateManager::SelfSign, Lane::kBulk);
  router.Add(certificates, &CertificateManager::SetCertificateChain, Lane::kDisk);
  router.Add(certificates, &CertificateManager::GetCertificateChain, Lane::kRead);
}

}  // namespace mortise::server
