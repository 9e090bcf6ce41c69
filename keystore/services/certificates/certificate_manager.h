// The calls of mortise.v1.CertificateService.
#pragma once

#include "absl/status/status.h"
#include "keystore/base/caller.h"
#include "mortise/v1/certificates.pb.h"

namespace mortise::keystore {

class Keyring;

// Thread-safe. Only SetCertificateChain writes.
class CertificateManager {
 public:
  explicit CertificateManager(Keyring& keyring) : keyring_(keyring) {}

  absl::Status CreateCsr(Caller& caller, const v1::CreateCsrRequest& request,
                         v1::CreateCsrResponse& response);
  absl::Status SelfSign(Caller& caller, const v1::SelfSignRequest& request,
                        v1::SelfSignResponse& response);
  absl::Status SetCertificateChain(Caller& caller, const v1::SetCertificateChainRequest& request,
                                   v1::SetCertificateChainResponse& response);
  absl::Status GetCertificateChain(Caller& caller, const v1::GetCertificateChainRequest& request,
                                   v1::GetCertificateChainResponse& response);

 private:
  Keyring& keyring_;
};

}  // namespace mortise::keystore
