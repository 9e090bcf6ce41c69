#include "server/access/handshake_check.h"

#include <atomic>

#include "server/access/client_trust.h"
#include "server/base/log.h"
#include "server/base/reasons.h"

namespace mortise::server {
namespace {

// OpenSSL's verify callback takes no argument of ours.
std::atomic<const Published<TlsMaterial>*> handshake_material = nullptr;

int FaultOfClient(X509_STORE_CTX* check) {
  const Published<TlsMaterial>* material = handshake_material;
  if (material == nullptr) return X509_V_ERR_APPLICATION_VERIFICATION;
  x509::Certificates sent;
  const STACK_OF(X509)* chain = X509_STORE_CTX_get0_untrusted(check);
  for (int i = 0; i < sk_X509_num(chain); ++i) {
    X509_up_ref(sk_X509_value(chain, i));
    sent.emplace_back(sk_X509_value(chain, i));
  }
  return material->Get()->client_trust().Verify(X509_STORE_CTX_get0_cert(check), sent);
}

// OpenSSL calls this for each certificate of the chain, with the client's own last, at depth 0.
int OnCertificateChecked(int passed, X509_STORE_CTX* check) {
  if (passed == 1 && X509_STORE_CTX_get_error_depth(check) > 0) return 1;
  const int fault = passed == 1 ? FaultOfClient(check) : X509_STORE_CTX_get_error(check);
  if (passed == 1 && fault == X509_V_OK) return 1;
  X509_STORE_CTX_set_error(check, fault);
  WarnSparingly(Concat("refused a TLS client that claims to be ",
                       PrincipalOf(X509_STORE_CTX_get0_cert(check)).name, ": ",
                       X509_verify_cert_error_string(fault)));
  return 0;
}

// Only a server gets a ClientHello, so the connections to PostgreSQL stay as they are.
int OnClientHello(SSL* connection, int* /*alert*/, void* /*argument*/) {
  SSL_set_verify(connection, SSL_get_verify_mode(connection), OnCertificateChecked);
  return SSL_CLIENT_HELLO_SUCCESS;
}

void OnNewTlsContext(void* context, void* /*data*/, CRYPTO_EX_DATA* /*all_data*/, int /*index*/,
                     long /*number*/, void* /*argument*/) {
  SSL_CTX_set_client_hello_cb(static_cast<SSL_CTX*>(context), OnClientHello, nullptr);
}

}  // namespace

HandshakeCheck::HandshakeCheck(const Published<TlsMaterial>* material)
    : registration_(SSL_CTX_get_ex_new_index(0, nullptr, OnNewTlsContext, nullptr, nullptr)) {
  handshake_material = material;
}

HandshakeCheck::~HandshakeCheck() {
  handshake_material = nullptr;
  CRYPTO_free_ex_index(CRYPTO_EX_INDEX_SSL_CTX, registration_);
}

}  // namespace mortise::server
