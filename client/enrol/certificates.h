// Certificates and requests as enrolment carries them, read and checked by OpenSSL.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "common/openssl.h"

namespace mortise::enrol {

using openssl::Certificates;
using Csr = std::unique_ptr<X509_REQ, decltype(&X509_REQ_free)>;

inline constexpr std::size_t kMaxCertificatesBytes = 1 << 20;

// At least one certificate, from PEM, or from DER or PKCS#7 with or without base64. Anything else
// among them is an error, since a CRL would be ignored. `source` names the bytes in an error.
absl::StatusOr<Certificates> ParseCertificates(std::string_view bytes, const std::string& source);
// From PEM, or from DER with or without base64. Its signature is not checked.
absl::StatusOr<Csr> ParseCsr(std::string_view bytes);

std::string DerOf(X509* certificate);
std::string DerOf(X509_REQ* csr);
// As a SubjectPublicKeyInfo.
std::string PublicKeyOf(X509* certificate);
std::string PublicKeyOf(X509_REQ* csr);
// What has been written to a BIO in memory.
std::string TextIn(const openssl::Owned<BIO>& out);
std::string PemOf(const Certificates& certificates);
// The body of an EST reply: a PKCS#7 of nothing but certificates, in base64.
std::string EstBodyOf(const Certificates& certificates);
// In lines of 64 characters, without which OpenSSL's decoder gives nothing.
std::string InLines(std::string_view base64, std::string_view line_end);
std::string Sha256(std::string_view bytes);

void Append(Certificates& to, X509* certificate);
void Append(Certificates& to, const Certificates& more);
// Null is an empty stack.
Certificates FromStack(const STACK_OF(X509) * stack);
openssl::Owned<STACK_OF(X509)> ToStack(const Certificates& certificates);

// From the start of a chain's first certificate until any of them expires.
struct Validity {
  absl::Time start, end;

  bool Contains(absl::Time time) const { return start <= time && time <= end; }
};
Validity ValidityOf(const Certificates& chain);
std::string TimeText(absl::Time time);

// The chain from `leaf` to one of `trusted`, by way of any of `others`. It checks all but the
// dates, which the caller judges by ValidityOf: `now` only chooses among issuers of one name.
// `purpose` is 0, or one such as X509_PURPOSE_SSL_SERVER.
absl::StatusOr<Certificates> BuildChain(X509* leaf, const Certificates& others,
                                        const Certificates& trusted, absl::Time now,
                                        int purpose = 0);

}  // namespace mortise::enrol
