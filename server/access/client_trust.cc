#include "server/access/client_trust.h"

#include <openssl/err.h>

#include <algorithm>

#include "server/base/reasons.h"

namespace mortise::server::x509 {
namespace {

std::string QuotedName(const X509_NAME* name) {
  char text[200] = "";
  X509_NAME_oneline(name, text, sizeof text);
  return Quote(text);
}

bool HasIssuerAmong(const Certificates& cas, X509* certificate) {
  return std::any_of(cas.begin(), cas.end(), [&](const Owned<X509>& ca) {
    return X509_check_issued(ca.get(), certificate) == X509_V_OK &&
           X509_verify(certificate, X509_get0_pubkey(ca.get())) == 1;
  });
}

bool HasIssuerAmong(const Certificates& cas, X509_CRL* crl) {
  return std::any_of(cas.begin(), cas.end(), [&](const Owned<X509>& ca) {
    return X509_NAME_cmp(X509_get_subject_name(ca.get()), X509_CRL_get_issuer(crl)) == 0 &&
           X509_CRL_verify(crl, X509_get0_pubkey(ca.get())) == 1;
  });
}

// What keeps the CRL from being a plain list of its issuer's revoked serial numbers, or null.
const char* UnsupportedFeature(X509_CRL* crl) {
  if (X509_CRL_get_ext_by_NID(crl, NID_delta_crl, -1) >= 0) return "is a delta CRL";
  const Owned<ISSUING_DIST_POINT> scope(static_cast<ISSUING_DIST_POINT*>(
      X509_CRL_get_ext_d2i(crl, NID_issuing_distribution_point, nullptr, nullptr)));
  if (scope && scope->indirectCRL != 0) return "is an indirect CRL";
  for (int i = -1; (i = X509_CRL_get_ext_by_critical(crl, 1, i)) >= 0;) {
    const int kind = OBJ_obj2nid(X509_EXTENSION_get_object(X509_CRL_get_ext(crl, i)));
    if (kind != NID_issuing_distribution_point) return "has an unknown critical extension";
  }
  const STACK_OF(X509_REVOKED)* entries = X509_CRL_get_REVOKED(crl);
  for (int i = 0; i < sk_X509_REVOKED_num(entries); ++i) {
    if (X509_REVOKED_get_ext_by_critical(sk_X509_REVOKED_value(entries, i), 1, -1) >= 0) {
      return "has an entry with a critical extension";
    }
  }
  return nullptr;
}

absl::Status CheckCrl(const std::string& path, const Certificates& cas, X509_CRL* crl) {
  const std::string which =
      Concat("the CRL of ", QuotedName(X509_CRL_get_issuer(crl)), " in ", path);
  const bool is_signed = HasIssuerAmong(cas, crl);
  const char* feature = UnsupportedFeature(crl);
  ERR_clear_error();
  if (!is_signed) {
    return Error(reason::kBadConfig, which, " is not signed by a CA of that file: ",
                 "remove the CRL, or add its CA if you trust all of that CA's clients");
  }
  if (feature == nullptr) return absl::OkStatus();
  return Error(reason::kBadConfig, which, " ", feature, ": use the CA's own full CRL");
}

}  // namespace

absl::StatusOr<std::shared_ptr<ClientTrust>> ClientTrust::Create(const std::string& path,
                                                                 FileContent file) {
  std::shared_ptr<ClientTrust> trust(new ClientTrust);
  for (const Owned<X509>& ca : file.certificates) {
    const bool is_root = X509_self_signed(ca.get(), /*verify_signature=*/0) == 1;
    const bool is_anchor = is_root || !HasIssuerAmong(file.certificates, ca.get());
    ERR_clear_error();
    if (!is_anchor) {
      X509_add_cert(trust->intermediates_.get(), ca.get(), X509_ADD_FLAG_UP_REF);
    } else if (is_root || X509_check_ca(ca.get()) != 0) {
      X509_STORE_add_cert(trust->anchors_.get(), ca.get());
    } else {
      return Error(reason::kBadConfig, "the certificate ",
                   QuotedName(X509_get_subject_name(ca.get())), " in ", path,
                   " is not a CA's: remove it, or put its issuer's in its place");
    }
  }
  // No key or signature of under 112 bits of strength, as OpenSSL asks of a TLS peer on Debian.
  X509_VERIFY_PARAM_set_auth_level(X509_STORE_get0_param(trust->anchors_.get()), 2);
  X509_STORE_set_flags(trust->anchors_.get(), X509_V_FLAG_PARTIAL_CHAIN);
  for (const Owned<X509_CRL>& crl : file.crls) {
    RETURN_IF_ERROR(CheckCrl(path, file.certificates, crl.get()));
  }
  trust->crls_ = std::move(file.crls);
  return trust;
}

int ClientTrust::Verify(X509* certificate, const Certificates& sent) {
  const std::lock_guard lock(mutex_);
  // The client's own come first: a CA that was revoked and issued again may still be in the file.
  const Owned<STACK_OF(X509)> untrusted(sk_X509_new_null());
  for (const Owned<X509>& ca : sent) X509_add_cert(untrusted.get(), ca.get(), X509_ADD_FLAG_UP_REF);
  X509_add_certs(untrusted.get(), intermediates_.get(), X509_ADD_FLAG_UP_REF);

  const Owned<X509_STORE_CTX> check(X509_STORE_CTX_new());
  if (X509_STORE_CTX_init(check.get(), anchors_.get(), certificate, untrusted.get()) != 1 ||
      X509_STORE_CTX_set_default(check.get(), "ssl_client") != 1 ||
      X509_verify_cert(check.get()) != 1) {
    ERR_clear_error();
    const int fault = X509_STORE_CTX_get_error(check.get());
    return fault != X509_V_OK ? fault : X509_V_ERR_UNSPECIFIED;
  }
  STACK_OF(X509)* chain = X509_STORE_CTX_get0_chain(check.get());
  for (int i = 0; i < sk_X509_num(chain); ++i) {
    if (IsRevoked(sk_X509_value(chain, i))) return X509_V_ERR_CERT_REVOKED;
  }
  return X509_V_OK;
}

// By the issuer's name and the serial number, in every CRL, and without a look at the clock.
// OpenSSL's own check would refuse all clients of a CA whose CRL is missing or out of date.
bool ClientTrust::IsRevoked(X509* certificate) const {
  return std::any_of(crls_.begin(), crls_.end(), [&](const Owned<X509_CRL>& crl) {
    X509_REVOKED* entry = nullptr;
    return X509_CRL_get0_by_cert(crl.get(), &entry, certificate) != 0;
  });
}

}  // namespace mortise::server::x509
