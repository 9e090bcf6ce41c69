#include "client/enrol/certificates.h"

#include <openssl/err.h>
#include <openssl/pkcs7.h>
#include <openssl/sha.h>

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "common/pem_blocks.h"
#include "common/text.h"

namespace mortise::enrol {
namespace {

// Bounds the work that a peer's heap of certificates can cause.
constexpr int kMaxSignatureChecks = 200;

using Pkcs7 = std::unique_ptr<PKCS7, decltype(&PKCS7_free)>;

template <class T>
std::string Encoded(int (*encode)(const T*, unsigned char**), const T* object) {
  std::string der(std::max(encode(object, nullptr), 0), '\0');
  auto* out = reinterpret_cast<unsigned char*>(der.data());
  if (!der.empty()) encode(object, &out);
  return der;
}

// Takes one object from the front of `der`, or gives null and leaves it.
template <class T>
T* TakeDecoded(T* (*decode)(T**, const unsigned char**, long), std::string_view& der) {
  const auto* const start = reinterpret_cast<const unsigned char*>(der.data());
  const unsigned char* end = start;
  T* const object = decode(nullptr, &end, static_cast<long>(der.size()));
  if (object != nullptr) der.remove_prefix(end - start);
  ERR_clear_error();
  return object;
}

std::string WithoutBase64(std::string_view bytes) {
  const std::string text(common::WithoutByteOrderMark(bytes));
  std::string decoded;
  return absl::Base64Unescape(text, &decoded) ? decoded : text;  // It skips white space.
}

std::string ContentsOf(const common::PemBlock& block) {
  const std::size_t start = block.text.find("-----", 5) + 5;
  return WithoutBase64(block.text.substr(start, block.text.rfind("-----END") - start));
}

bool AppendDer(Certificates& to, std::string_view der) {
  while (!der.empty()) {
    if (X509* const certificate = TakeDecoded(d2i_X509, der)) {
      to.emplace_back(certificate);
      continue;
    }
    const Pkcs7 bundle(TakeDecoded(d2i_PKCS7, der), PKCS7_free);
    if (!bundle || !PKCS7_type_is_signed(bundle) || bundle->d.sign == nullptr) return false;
    Append(to, FromStack(bundle->d.sign->cert));
  }
  return true;
}

absl::Time TimeOf(const ASN1_TIME* time) {
  std::tm parts{};
  return ASN1_TIME_to_tm(time, &parts) == 1 ? absl::FromTM(parts, absl::UTCTimeZone())
                                            : absl::UnixEpoch();
}

// OpenSSL 3.0 rates a signature by its hash, and so takes one that names none for weak. Such a
// signature is as strong as the issuer's key, which is rated too.
bool NamesNoHash(const X509* certificate) {
  int hash = NID_undef, key = NID_undef;
  const int signature = X509_get_signature_nid(certificate);
  return OBJ_find_sigid_algs(signature, &hash, &key) == 1 && hash == NID_undef &&
         key == signature && signature != NID_rsassaPss;
}

int JudgeFault(int good, X509_STORE_CTX* context) {
  const int error = X509_STORE_CTX_get_error(context);
  return good != 0 || error == X509_V_ERR_CERT_HAS_EXPIRED ||
         error == X509_V_ERR_CERT_NOT_YET_VALID ||
         (error == X509_V_ERR_CA_MD_TOO_WEAK &&
          NamesNoHash(X509_STORE_CTX_get_current_cert(context)));
}

// OpenSSL takes the first issuer that fits, and never turns back. After a root's rollover, that may
// be the new root itself, or a cross certificate that points away from `trusted`. So it is offered
// only what can be reached from `trusted`, with the longest-lived certificate for each key.
Certificates ReachableFrom(const Certificates& trusted, const Certificates& others) {
  Certificates waiting, reached;
  Append(waiting, others);
  std::stable_sort(waiting.begin(), waiting.end(), [](const auto& a, const auto& b) {
    return TimeOf(X509_get0_notAfter(a.get())) > TimeOf(X509_get0_notAfter(b.get()));
  });
  std::vector<X509*> issuers;
  std::set<std::pair<unsigned long, std::string>> holders;
  const auto is_new = [&](X509* one) {
    return holders.emplace(X509_subject_name_hash(one), PublicKeyOf(one)).second;
  };
  for (const auto& anchor : trusted) {
    if (is_new(anchor.get())) issuers.push_back(anchor.get());
  }
  int checks_left = kMaxSignatureChecks;
  for (std::size_t i = 0; i < issuers.size(); ++i) {
    for (const auto& one : waiting) {
      if (X509_check_issued(issuers[i], one.get()) != X509_V_OK || checks_left-- <= 0) continue;
      if (X509_verify(one.get(), X509_get0_pubkey(issuers[i])) == 1 && is_new(one.get())) {
        issuers.push_back(one.get());
        Append(reached, one.get());
      }
    }
  }
  return reached;
}

}  // namespace

absl::StatusOr<Certificates> ParseCertificates(std::string_view bytes, const std::string& source) {
  Certificates certificates;
  const common::PemBlocks blocks = common::FindPemBlocks(bytes);
  bool whole = blocks.whole.empty() ? AppendDer(certificates, WithoutBase64(bytes))
                                    : !blocks.has_damaged_block && !blocks.has_binary;
  for (const common::PemBlock& block : blocks.whole) {
    if (!block.IsCertificate() && block.label != "PKCS7") {
      return absl::InvalidArgumentError(absl::StrCat(
          source, " holds a block of ", std::string(block.label), ": only certificates belong"));
    }
    whole = whole && AppendDer(certificates, ContentsOf(block));
  }
  if (whole && !certificates.empty()) return certificates;
  return absl::InvalidArgumentError(
      source + (bytes.empty() ? " is empty" : " is garbled") +
      ": it must hold certificates, as DER, as PKCS#7 or as PEM in UTF-8");
}

absl::StatusOr<Csr> ParseCsr(std::string_view bytes) {
  const common::PemBlocks blocks = common::FindPemBlocks(bytes);
  const std::string der =
      blocks.whole.size() == 1 ? ContentsOf(blocks.whole.front()) : WithoutBase64(bytes);
  std::string_view rest = der;
  Csr csr(TakeDecoded(d2i_X509_REQ, rest), X509_REQ_free);
  if (csr && rest.empty()) return csr;
  return absl::InvalidArgumentError("this is not a certificate request (PKCS#10) in base64");
}

std::string DerOf(X509* certificate) { return Encoded(i2d_X509, certificate); }
std::string DerOf(X509_REQ* csr) { return Encoded(i2d_X509_REQ, csr); }

std::string PublicKeyOf(X509* certificate) {
  return Encoded(i2d_X509_PUBKEY, X509_get_X509_PUBKEY(certificate));
}
std::string PublicKeyOf(X509_REQ* csr) {
  return Encoded(i2d_X509_PUBKEY, X509_REQ_get_X509_PUBKEY(csr));
}

std::string TextIn(const openssl::Owned<BIO>& out) {
  char* text = nullptr;
  const long size = BIO_get_mem_data(out.get(), &text);
  return {text, text + size};
}

std::string PemOf(const Certificates& certificates) {
  const openssl::Owned<BIO> out(BIO_new(BIO_s_mem()));
  for (const auto& certificate : certificates) PEM_write_bio_X509(out.get(), certificate.get());
  return TextIn(out);
}

std::string EstBodyOf(const Certificates& certificates) {
  const Pkcs7 bundle(PKCS7_new(), PKCS7_free);
  PKCS7_set_type(bundle.get(), NID_pkcs7_signed);
  PKCS7_content_new(bundle.get(), NID_pkcs7_data);
  PKCS7_set_detached(bundle.get(), 1);
  for (const auto& certificate : certificates) {
    PKCS7_add_certificate(bundle.get(), certificate.get());
  }
  return absl::Base64Escape(Encoded(i2d_PKCS7, bundle.get()));
}

std::string InLines(std::string_view base64, std::string_view line_end) {
  constexpr std::size_t kLineLength = 64;
  std::string lines;
  for (std::size_t at = 0; at < base64.size(); at += kLineLength) {
    lines.append(base64.substr(at, kLineLength)).append(line_end);
  }
  return lines;
}

std::string Sha256(std::string_view bytes) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return digest;
}

void Append(Certificates& to, X509* certificate) {
  X509_up_ref(certificate);
  to.emplace_back(certificate);
}

void Append(Certificates& to, const Certificates& more) {
  for (const auto& certificate : more) Append(to, certificate.get());
}

Certificates FromStack(const STACK_OF(X509) * stack) {
  Certificates certificates;
  for (int i = 0; i < sk_X509_num(stack); ++i) Append(certificates, sk_X509_value(stack, i));
  return certificates;
}

openssl::Owned<STACK_OF(X509)> ToStack(const Certificates& certificates) {
  openssl::Owned<STACK_OF(X509)> stack(sk_X509_new_null());
  for (const auto& certificate : certificates) {
    X509_add_cert(stack.get(), certificate.get(), X509_ADD_FLAG_UP_REF);
  }
  return stack;
}

Validity ValidityOf(const Certificates& chain) {
  Validity validity{TimeOf(X509_get0_notBefore(chain.front().get())), absl::InfiniteFuture()};
  for (const auto& certificate : chain) {
    validity.end = std::min(validity.end, TimeOf(X509_get0_notAfter(certificate.get())));
  }
  return validity;
}

std::string TimeText(absl::Time time) {
  return absl::FormatTime("%Y-%m-%d %H:%M UTC", time, absl::UTCTimeZone());
}

absl::StatusOr<Certificates> BuildChain(X509* leaf, const Certificates& others,
                                        const Certificates& trusted, absl::Time now, int purpose) {
  const auto anchors = ToStack(trusted), between = ToStack(ReachableFrom(trusted, others));
  const openssl::Owned<X509_STORE_CTX> context(X509_STORE_CTX_new());
  if (!context || X509_STORE_CTX_init(context.get(), nullptr, leaf, between.get()) != 1) {
    return absl::ResourceExhaustedError("out of memory");
  }
  X509_STORE_CTX_set0_trusted_stack(context.get(), anchors.get());
  X509_STORE_CTX_set_flags(context.get(), X509_V_FLAG_PARTIAL_CHAIN);
  X509_STORE_CTX_set_time(context.get(), 0, absl::ToTimeT(now));
  X509_STORE_CTX_set_verify_cb(context.get(), JudgeFault);
  if (purpose != 0) X509_STORE_CTX_set_purpose(context.get(), purpose);
  // Level 2 refuses SHA-1, and RSA below 2,048 bits.
  X509_VERIFY_PARAM_set_auth_level(X509_STORE_CTX_get0_param(context.get()), 2);
  const bool good = X509_verify_cert(context.get()) == 1;
  ERR_clear_error();
  if (good) return FromStack(X509_STORE_CTX_get0_chain(context.get()));
  return absl::UnauthenticatedError(
      X509_verify_cert_error_string(X509_STORE_CTX_get_error(context.get())));
}

}  // namespace mortise::enrol
