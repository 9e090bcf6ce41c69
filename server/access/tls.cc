#include "server/access/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <algorithm>
#include <limits>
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

Certificates CopyOf(const STACK_OF(X509) * chain) {
  Certificates copy;
  for (int i = 0; i < sk_X509_num(chain); ++i) {
    X509_up_ref(sk_X509_value(chain, i));
    copy.emplace_back(sk_X509_value(chain, i));
  }
  return copy;
}

int VerifyClient(X509_STORE_CTX* check, void* trust) {
  X509* const certificate = X509_STORE_CTX_get0_cert(check);
  // Each one that is sent stays in memory, even if the chain does not need it.
  constexpr std::size_t kMaxCertificates = 8;
  const Certificates sent = CopyOf(X509_STORE_CTX_get0_untrusted(check));
  const int fault = sent.size() > kMaxCertificates
                        ? X509_V_ERR_CERT_CHAIN_TOO_LONG
                        : static_cast<x509::ClientTrust*>(trust)->Verify(certificate, sent);
  if (fault == X509_V_OK) return 1;
  X509_STORE_CTX_set_error(check, fault);
  WarnSparingly(Concat("refused a TLS client that claims to be ", PrincipalOf(certificate).name,
                       ": ", X509_verify_cert_error_string(fault)));
  return 0;
}

int ChooseHttp2(SSL* /*connection*/, const unsigned char** chosen, unsigned char* chosen_size,
                const unsigned char* offered, unsigned offered_size, void* /*argument*/) {
  static constexpr unsigned char kHttp2[] = {2, 'h', '2'};
  const int match = SSL_select_next_proto(const_cast<unsigned char**>(chosen), chosen_size, kHttp2,
                                          sizeof kHttp2, offered, offered_size);
  return match == OPENSSL_NPN_NEGOTIATED ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_ALERT_FATAL;
}

// No session is resumed, so each connection shows its whole chain to the CAs of the day.
absl::StatusOr<std::shared_ptr<SSL_CTX>> NewContext(const TlsFiles& files,
                                                    const Certificates& chain, EVP_PKEY* key,
                                                    const Certificates& authorities) {
  constexpr long kMaxChainBytes = 32 << 10;
  if (X509_check_private_key(chain[0].get(), key) != 1) {
    ERR_clear_error();
    return Error(reason::kBadConfig, files.private_key, " is not the key of the first certificate",
                 " in ", files.certificate);
  }
  std::shared_ptr<SSL_CTX> owned(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  SSL_CTX* const context = owned.get();
  bool usable = context != nullptr && SSL_CTX_use_certificate(context, chain[0].get()) == 1 &&
                SSL_CTX_use_PrivateKey(context, key) == 1 &&
                SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION) == 1 &&
                SSL_CTX_set_cipher_list(context, "ECDHE+AESGCM:ECDHE+CHACHA20") == 1;
  for (std::size_t i = 1; usable && i < chain.size(); ++i) {
    usable = SSL_CTX_add1_chain_cert(context, chain[i].get()) == 1;
  }
  if (!usable) {
    return Error(reason::kBadConfig, files.certificate, " is unfit for TLS: ", TakeOpenSslError());
  }
  for (const Owned<X509>& authority : authorities) SSL_CTX_add_client_CA(context, authority.get());
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  SSL_CTX_set_max_cert_list(context, kMaxChainBytes);
  SSL_CTX_set_alpn_select_cb(context, ChooseHttp2, nullptr);
  SSL_CTX_set_options(context,
                      SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION | SSL_OP_CLEANSE_PLAINTEXT);
  SSL_CTX_set_num_tickets(context, 0);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_RELEASE_BUFFERS);
  // Or one read would go on for as long as a client sends records without data.
  SSL_CTX_clear_mode(context, SSL_MODE_AUTO_RETRY);
  return owned;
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

  TlsMaterial material;
  ASSIGN_OR_RETURN(material.context_,
                   NewContext(files, chain, key.get(), authorities.certificates));
  material.chain_expiry_ = FirstExpiry(chain);
  material.client_ca_expiry_ = FirstExpiry(authorities.certificates);
  material.crl_next_update_ = FirstNextUpdate(authorities.crls);
  ASSIGN_OR_RETURN(material.trust_,
                   x509::ClientTrust::Create(files.client_ca, std::move(authorities)));
  SSL_CTX_set_cert_verify_callback(material.context(), VerifyClient, material.trust_.get());
  return material;
}

ClientChain ClientChain::Of(const SSL* connection) {
  return {Owned<X509>(SSL_get1_peer_certificate(connection)),
          CopyOf(SSL_get_peer_cert_chain(connection))};
}

std::size_t ClientChain::MemoryBytes() const {
  const auto parsed = [](const Owned<X509>& one) {
    return (3 << 10) + 2 * i2d_X509(one.get(), nullptr);
  };
  std::size_t bytes = parsed(certificate);
  for (const Owned<X509>& intermediate : intermediates) bytes += parsed(intermediate);
  return bytes;
}

absl::StatusOr<std::shared_ptr<const Principal>> TlsMaterial::Identify(
    const ClientChain& chain) const {
  const int fault = trust_->Verify(chain.certificate.get(), chain.intermediates);
  if (fault != X509_V_OK) {
    return Error(reason::kUntrustedCertificate, "the client certificate is no longer trusted (",
                 X509_verify_cert_error_string(fault), "): connect again with a current one");
  }
  return std::make_shared<const Principal>(PrincipalOf(chain.certificate.get()));
}

}  // namespace mortise::server
