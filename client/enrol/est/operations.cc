#include "client/enrol/est/operations.h"

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "client/enrol/names.h"
#include "client/enrol/process.h"
#include "core/host/status_macros.h"

namespace mortise::enrol {
namespace {

constexpr Metrics::Name kRequestsMetric{"mortise_est_requests_total",
                                        "Requests, by operation and outcome."};
constexpr std::size_t kMaxLoggedBytes = 500;

absl::StatusOr<std::string> Enrol(Registrar& registrar, const HttpRequest& request, X509_REQ* csr) {
  if (request.authorization.empty() && !request.peer_chain.empty()) {
    return registrar.EnrolByFactory(request.peer_chain, csr);
  }
  constexpr absl::string_view kScheme = "Basic ";
  Password pair, password;
  if (!absl::StartsWithIgnoreCase(request.authorization, kScheme) ||
      !absl::Base64Unescape(absl::string_view(request.authorization).substr(kScheme.size()),
                            &pair.text) ||
      !absl::StrContains(pair.text, ':')) {
    return Refusal(kNotAuthenticated, "give a user and a password, or a factory certificate");
  }
  const std::size_t colon = pair.text.find(':');
  password.text.assign(pair.text, colon + 1);
  return registrar.EnrolByPassword(pair.text.substr(0, colon), password.text, csr);
}

absl::StatusOr<Certificates> Certify(Registrar& registrar, const HttpRequest& request, bool renew) {
  const absl::StatusOr<Csr> csr = ParseCsr(request.body);
  if (!csr.ok()) return Refusal("INVALID_CSR", std::string(csr.status().message()));
  if (renew && request.peer_chain.empty()) {
    return Refusal(kNotAdmitted, "to renew, show the current certificate in the TLS handshake");
  }
  ASSIGN_OR_RETURN(const std::string der,
                   renew ? registrar.Renew(request.peer_chain.front().get(), csr->get())
                         : Enrol(registrar, request, csr->get()));
  ASSIGN_OR_RETURN(Certificates issued, ParseCertificates(der, "the new certificate"));
  Log(absl::StrCat(request.peer, renew ? " renewed " : " enrolled ",
                   Names::Of(issued.front().get()).Text(), " until ",
                   TimeText(ValidityOf(issued).end)));
  return issued;
}

// RFC 7030's base64 has lines, and clients that decode it with OpenSSL, such as libest, need them.
// strongSwan's pki takes a line's end for data. It sends no User-Agent, and those clients do.
std::string BodyFor(const HttpRequest& request, const Certificates& certificates) {
  const std::string base64 = EstBodyOf(certificates);
  return request.user_agent.empty() ? base64 : InLines(base64, "\n");
}

// What is not the sensor's fault goes only to the log.
HttpReply ReplyTo(const absl::Status& status) {
  const std::string reason = client::Reason(status);
  HttpReply reply{403, absl::StrCat(reason, ": ", status.message(), "\n")};
  if (reason == "INVALID_CSR") {
    reply.status = 400;
  } else if (reason == kNotAuthenticated) {
    reply.status = 401;
    reply.headers["WWW-Authenticate"] = "Basic realm=\"est\"";
  } else if (reason == kTooOften) {
    reply.status = 429;
    reply.headers["Retry-After"] = "3600";
  } else if (reason != kNotAdmitted && reason != "NAME_NOT_ALLOWED" &&
             reason != "NOT_ISSUED_HERE" && reason != "CERTIFICATE_REVOKED" &&
             reason != "CERTIFICATE_EXPIRED") {
    reply = {503, absl::StrCat("the authority cannot serve now (",
                               reason.empty() ? absl::StatusCodeToString(status.code()) : reason,
                               "): its log says why\n")};
  }
  return reply;
}

}  // namespace

void StartEstMetrics(const Metrics& metrics) {
  for (const char* operation : {"cacerts", "simpleenroll", "simplereenroll"}) {
    for (const char* outcome : {"served", "refused", "failed"}) {
      metrics.Count(kRequestsMetric, {{"operation", operation}, {"outcome", outcome}}, 0);
    }
  }
  metrics.Count(kRequestsMetric, {{"operation", "handshake"}, {"outcome", "failed"}}, 0);
}

void CountFailedHandshake(const Metrics& metrics) {
  metrics.Count(kRequestsMetric, {{"operation", "handshake"}, {"outcome", "failed"}});
}

HttpReply AnswerEst(Registrar& registrar, const Metrics& metrics, const HttpRequest& request) {
  absl::string_view rest = request.path;
  const std::string operation(absl::ConsumePrefix(&rest, "/.well-known/est/") ? rest : "");
  if (operation == "csrattrs") return {204, ""};
  const bool renew = operation == "simplereenroll", issues = renew || operation == "simpleenroll";
  if (!issues && operation != "cacerts") {
    return {404, "/.well-known/est/ has cacerts, simpleenroll and simplereenroll\n"};
  }
  if (issues != (request.method == "POST")) {
    return {405, "wrong method\n", "text/plain", {{"Allow", issues ? "POST" : "GET"}}};
  }

  const absl::StatusOr<Certificates> certificates =
      issues ? Certify(registrar, request, renew) : registrar.CaCertificates();
  if (certificates.ok()) {
    metrics.Count(kRequestsMetric, {{"operation", operation}, {"outcome", "served"}});
    return {200,
            BodyFor(request, *certificates),
            "application/pkcs7-mime; smime-type=certs-only",
            {{"Content-Transfer-Encoding", "base64"}}};
  }
  HttpReply reply = ReplyTo(certificates.status());
  const char* const outcome = reply.status == 503 ? "failed" : "refused";
  metrics.Count(kRequestsMetric, {{"operation", operation}, {"outcome", outcome}});
  std::string shown;
  if (!request.peer_chain.empty()) {
    shown = "; it showed a certificate of " + Names::Of(request.peer_chain.front().get()).Text();
  }
  Log(absl::StrCat(request.peer, " ", operation, " ", outcome, ": ",
                   certificates.status().message().substr(0, kMaxLoggedBytes),
                   shown.substr(0, kMaxLoggedBytes)));
  return reply;
}

}  // namespace mortise::enrol
