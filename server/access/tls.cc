#include "server/access/tls.h"

#include <openssl/err.h>
#include <openssl/pem.h>

#include <algorithm>
#include <chrono>
#include <limits>
#include <map>
#include <vector>

#include "absl/strings/ascii.h"
#include "server/access/client_trust.h"
#include "server/base/log.h"
#include "server/base/system.h"

namespace mortise::server {
namespace {

using x509::Certificates;
using x509::Owned;

// Empties this thread's queue of OpenSSL errors, which would confuse a later handshake on it.
std::string TakeOpenSslError() {
  const char* text = ERR_reason_error_string(ERR_peek_last_error());
  ERR_clear_error();
  return text != nullptr ? text : "unknown error";
}

// Asks of OpenSSL what gRPC will, so that the refusal comes now and not at each handshake.
absl::Status CheckUsable(const TlsFiles& files, const Certificates& chain, EVP_PKEY* key) {
  if (X509_check_private_key(chain[0].get(), key) != 1) {
    ERR_clear_error();
    return Error(reason::kBadConfig, files.private_key, " is not the key of the first certificate",
                 " in ", files.certificate);
  }
  const Owned<SSL_CTX> context(SSL_CTX_new(TLS_server_method()));
  bool usable = context && SSL_CTX_use_certificate(context.get(), chain[0].get()) == 1 &&
                SSL_CTX_use_PrivateKey(context.get(), key) == 1;
  for (std::size_t i = 1; usable && i < chain.size(); ++i) {
    usable = SSL_CTX_add1_chain_cert(context.get(), chain[i].get()) == 1;
  }
  if (usable) return absl::OkStatus();
  return Error(reason::kBadConfig, files.certificate, " is unfit for TLS: ", TakeOpenSslError());
}

template <class Write>
std::string Written(const Write& write) {
  const Owned<BIO> writer(BIO_new(BIO_s_secmem()));
  write(writer.get());
  char* data = nullptr;
  const auto size = static_cast<std::size_t>(BIO_get_mem_data(writer.get(), &data));
  return {data, size};
}

std::string ToPem(const Certificates& certificates) {
  return Written([&](BIO* out) {
    for (const Owned<X509>& certificate : certificates) PEM_write_bio_X509(out, certificate.get());
  });
}

std::int64_t UnixTimeOf(const ASN1_TIME* moment) {
  std::tm time{};
  ASN1_TIME_to_tm(moment, &time);
  return timegm(&time);
}

std::int64_t FirstExpiry(const Certificates& certificates) {
  std::int64_t first = std::numeric_limits<std::int64_t>::max();
  for (const Owned<X509>& certificate : certificates) {
    first = std::min(first, UnixTimeOf(X509_get0_notAfter(certificate.get())));
  }
  return first;
}

std::optional<std::int64_t> FirstNextUpdate(const x509::Crls& crls) {
  std::optional<std::int64_t> first;
  for (const Owned<X509_CRL>& crl : crls) {
    const ASN1_TIME* next = X509_CRL_get0_nextUpdate(crl.get());
    if (next != nullptr && (!first || UnixTimeOf(next) < *first)) first = UnixTimeOf(next);
  }
  return first;
}

// Keeps any NUL byte, so that "hub\0.other" is not taken for "hub".
std::string ToUtf8(const ASN1_STRING* string) {
  unsigned char* bytes = nullptr;
  const int size = ASN1_STRING_to_UTF8(&bytes, string);
  std::string text(bytes, bytes + std::max(size, 0));
  OPENSSL_free(bytes);
  return text;
}

}  // namespace

Principal PrincipalOf(const X509* certificate) {
  Principal principal;
  std::vector<std::string>& identities = principal.identities;
  if (X509_get_ext_by_NID(certificate, NID_subject_alt_name, -1) >= 0) {
    const Owned<GENERAL_NAMES> names(static_cast<GENERAL_NAMES*>(
        X509_get_ext_d2i(certificate, NID_subject_alt_name, nullptr, nullptr)));
    for (int i = 0; i < sk_GENERAL_NAME_num(names.get()); ++i) {
      const GENERAL_NAME* name = sk_GENERAL_NAME_value(names.get(), i);
      if (name->type == GEN_URI) {
        identities.push_back("uri:" + ToUtf8(name->d.uniformResourceIdentifier));
      } else if (name->type == GEN_DNS) {
        identities.push_back("dns:" + absl::AsciiStrToLower(ToUtf8(name->d.dNSName)));
      }
    }
  } else {
    const X509_NAME* subject = X509_get_subject_name(certificate);
    for (int i = -1; (i = X509_NAME_get_index_by_NID(subject, NID_commonName, i)) >= 0;) {
      identities.push_back("cn:" +
                           ToUtf8(X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, i))));
    }
  }
  constexpr std::size_t kMaxShown = 200;
  principal.name = identities.empty() ? "a certificate without a usable name"
                                      : Printable(identities[0].substr(0, kMaxShown));
  return principal;
}

absl::StatusOr<TlsMaterial> TlsMaterial::Load(const TlsFiles& files) {
  ASSIGN_OR_RETURN(const Certificates chain, x509::ReadServerChain(files.certificate));
  ASSIGN_OR_RETURN(const Owned<EVP_PKEY> key, x509::ReadServerKey(files.private_key));
  ASSIGN_OR_RETURN(x509::FileContent authorities, x509::ReadClientCas(files.client_ca));
  RETURN_IF_ERROR(CheckUsable(files, chain, key.get()));

  TlsMaterial material;
  material.chain_pem_ = ToPem(chain);
  material.private_key_pem_ = Written([&](BIO* out) {
    PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
  });
  material.client_ca_pem_ = ToPem(authorities.certificates);
  material.chain_expiry_ = FirstExpiry(chain);
  material.client_ca_expiry_ = FirstExpiry(authorities.certificates);
  material.crl_next_update_ = FirstNextUpdate(authorities.crls);
  ASSIGN_OR_RETURN(material.trust_,
                   x509::ClientTrust::Create(files.client_ca, std::move(authorities)));
  return material;
}

absl::StatusOr<std::shared_ptr<const Principal>> TlsMaterial::Identify(
    std::string_view certificate_pem, std::string_view chain_pem) const {
  using Clock = std::chrono::steady_clock;
  constexpr std::size_t kMaxRemembered = 1024;
  thread_local struct {
    std::shared_ptr<x509::ClientTrust> trust;
    Clock::time_point expiry;
    std::map<std::string, std::shared_ptr<const Principal>, std::less<>> principals;
  } memo;

  const Clock::time_point now = Clock::now();
  if (memo.trust != trust_ || now >= memo.expiry || memo.principals.size() > kMaxRemembered) {
    memo = {trust_, now + std::chrono::minutes(1), {}};
  }
  if (const auto found = memo.principals.find(certificate_pem); found != memo.principals.end()) {
    return found->second;
  }
  const Certificates certificate = x509::ParseCertificates(certificate_pem);
  if (certificate.empty()) {
    return Error(reason::kUntrustedCertificate, "the connection has no client certificate");
  }
  const int fault = trust_->Verify(certificate[0].get(), x509::ParseCertificates(chain_pem));
  if (fault != X509_V_OK) {
    return Error(reason::kUntrustedCertificate, "the client certificate is no longer trusted (",
                 X509_verify_cert_error_string(fault), "): connect again with a current one");
  }
  return memo.principals[std::string(certificate_pem)] =
             std::make_shared<const Principal>(PrincipalOf(certificate[0].get()));
}

}  // namespace mortise::server
