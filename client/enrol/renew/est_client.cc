#include "client/enrol/renew/est_client.h"

#include <curl/curl.h>
#include <unistd.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "client/enrol/names.h"
#include "client/enrol/renew/reply.h"
#include "common/delegated_key.h"
#include "common/unset_clock.h"
#include "core/host/status_macros.h"

namespace mortise::enrol {
namespace {

constexpr std::size_t kMaxQuotedBytes = 400;
constexpr char kRenewal[] = "simplereenroll";

// One request's view of its server, which libcurl's callbacks fill in.
struct Transfer {
  Certificates trusted;
  absl::Time earliest_expiry;
  const TlsIdentity* identity = nullptr;

  Validity server;
  std::string distrust;  // Why the server's chain was refused.
  std::string body;
};

// libcurl checks the host's name afterwards. A chain that has not begun passes, as every chain
// looks so to a clock that is behind.
int CheckServer(X509_STORE_CTX* context, void* argument) {
  auto& transfer = *static_cast<Transfer*>(argument);
  const absl::StatusOr<Certificates> chain = BuildChain(
      X509_STORE_CTX_get0_cert(context), FromStack(X509_STORE_CTX_get0_untrusted(context)),
      transfer.trusted, transfer.earliest_expiry, X509_PURPOSE_SSL_SERVER);
  if (chain.ok()) {
    transfer.server = ValidityOf(*chain);
    if (transfer.server.end >= transfer.earliest_expiry) return 1;
    transfer.distrust = "its certificate expired at " + TimeText(transfer.server.end) +
                        ", and this box's clock says " + TimeText(WallTime());
  } else {
    transfer.distrust = std::string(chain.status().message());
  }
  X509_STORE_CTX_set_error(context, X509_V_ERR_CERT_REJECTED);
  return 0;
}

CURLcode PrepareTls(CURL* /*curl*/, void* tls, void* argument) {
  auto* const context = static_cast<SSL_CTX*>(tls);
  const TlsIdentity* const identity = static_cast<Transfer*>(argument)->identity;
  SSL_CTX_set_cert_verify_callback(context, CheckServer, argument);
  return identity == nullptr || identity->UseIn(context) ? CURLE_OK : CURLE_SSL_CERTPROBLEM;
}

// An authority's key signs none, and the system's TLS takes no post-quantum one from the store.
bool SignsHandshakes(X509* certificate) {
  const auto never_called = [](const openssl::Signing& /*signing*/) { return std::nullopt; };
  return X509_check_ca(certificate) != 1 &&
         openssl::NewDelegatedKey(PublicKeyOf(certificate), never_called) != nullptr;
}

std::size_t Receive(char* bytes, std::size_t /*one*/, std::size_t size, void* argument) {
  std::string& body = static_cast<Transfer*>(argument)->body;
  if (body.size() + size > kMaxCertificatesBytes) return 0;
  body.append(bytes, size);
  return size;
}

std::optional<absl::Time> DateOf(CURL* curl) {
  curl_header* date = nullptr;
  if (curl_easy_header(curl, "Date", 0, CURLH_HEADER, -1, &date) != CURLHE_OK) return std::nullopt;
  absl::Time time;
  if (!absl::ParseTime("%a, %d %b %Y %H:%M:%S GMT", date->value, &time, nullptr)) {
    return std::nullopt;
  }
  return time;
}

absl::Status TransferError(const std::string& url, CURLcode code, const char* detail,
                           const Transfer& transfer) {
  if (code == CURLE_WRITE_ERROR) return RefuseReply("it has more than 1 MiB");
  const std::string cause = *detail != '\0' ? detail : curl_easy_strerror(code);
  if (code == CURLE_PEER_FAILED_VERIFICATION || !transfer.distrust.empty()) {
    return absl::UnauthenticatedError("the server at " + url + " is not trusted: " +
                                      (transfer.distrust.empty() ? cause : transfer.distrust));
  }
  // This is how a server looks that refuses a certificate, or the lack of one, in the handshake.
  const bool refused = code == CURLE_SSL_CONNECT_ERROR || code == CURLE_SSL_CERTPROBLEM ||
                       code == CURLE_RECV_ERROR || code == CURLE_SEND_ERROR ||
                       code == CURLE_GOT_NOTHING;
  return {refused ? absl::StatusCode::kPermissionDenied : absl::StatusCode::kUnavailable,
          "no answer from " + url + ": " + cause};
}

absl::Status HttpError(const std::string& url, long status, const std::string& body) {
  if (status == 202) return absl::UnavailableError(url + " has the request, and awaits approval");
  const bool refused = status == 400 || status == 401 || status == 403;
  return {refused ? absl::StatusCode::kPermissionDenied : absl::StatusCode::kUnavailable,
          absl::StrCat(url, " answered with HTTP ", status, body.empty() ? "" : ": ",
                       absl::StripAsciiWhitespace(body.substr(0, kMaxQuotedBytes)))};
}

}  // namespace

absl::StatusOr<std::string> EstUrlOf(const std::string& given) {
  if (!absl::StartsWithIgnoreCase(given, "https://") ||
      given.find_first_of("@?# ") != std::string::npos) {
    return absl::InvalidArgumentError(
        "--est must be like https://ca.example:8443, with no user, password or query");
  }
  const std::string url(absl::StripSuffix(given, "/"));
  return url + (absl::StrContains(url, "/.well-known/est") ? "/" : "/.well-known/est/");
}

std::vector<EstClient::Credential> EstClient::Credentials() const {
  std::vector<Credential> credentials;
  if (!standing_.chain.empty() && SignsHandshakes(standing_.chain.front().get())) {
    credentials.push_back(
        {"its own certificate", standing_.renewable ? kRenewal : "simpleenroll", standing_.key});
  }
  if (!settings_.factory_key.empty()) {
    credentials.push_back({"the factory's certificate", "simpleenroll", settings_.factory_key});
  }
  // A password that has served may have been deleted.
  if (!settings_.password_file.empty() &&
      (credentials.empty() || access(settings_.password_file.c_str(), F_OK) == 0)) {
    credentials.push_back({"the password", "simpleenroll", settings_.factory_key, true});
  }
  return credentials;
}

absl::StatusOr<EstClient::Login> EstClient::LoginBy(const std::string& tls_key) const {
  Login login;
  if (!tls_key.empty()) {
    ASSIGN_OR_RETURN(login.identity, TlsIdentity::Fetch(daemon_, tls_key));
  }
  return login;
}

// A box whose own chain looks expired has been away for long, or its clock is ahead. It cannot tell
// which, so it talks to a server that was valid when that chain was issued. Such a server cannot
// forge a reply, and is never sent the password.
absl::Time EstClient::EarliestServerExpiry(const Login& login) const {
  const absl::Time now = std::max(WallTime(), kEarliestTrueTime);
  if (!standing_.trusted) return now;
  const Validity own = ValidityOf(standing_.chain);
  if (now == kEarliestTrueTime) return std::max(now, own.start);
  return own.end < now && !login.password ? own.start : now;
}

absl::StatusOr<Certificates> EstClient::Exchange(const char* operation, const Login& login,
                                                 const std::string& body) {
  Transfer transfer;
  ASSIGN_OR_RETURN(transfer.trusted, ReadCertificates(settings_.ca_file));
  transfer.earliest_expiry = EarliestServerExpiry(login);
  if (login.identity) transfer.identity = &*login.identity;

  const std::string url = settings_.url + operation;
  char detail[CURL_ERROR_SIZE] = {};
  const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(
      curl_slist_append(curl_slist_append(nullptr, "Content-Type: application/pkcs10"),
                        "Content-Transfer-Encoding: base64"),
      curl_slist_free_all);
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(),
                                                                 curl_easy_cleanup);
  CURLcode code = CURLE_OK;
  const auto set = [&](CURLoption option, auto value) {
    if (code == CURLE_OK) code = curl_easy_setopt(curl.get(), option, value);
  };
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_ERRORBUFFER, detail);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_TIMEOUT_MS, static_cast<long>(absl::ToInt64Milliseconds(settings_.time_limit)));
  set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  set(CURLOPT_SSLVERSION, long{CURL_SSLVERSION_TLSv1_2});
  set(CURLOPT_CAINFO, static_cast<const char*>(nullptr));
  set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  set(CURLOPT_SSL_CTX_FUNCTION, PrepareTls);
  set(CURLOPT_SSL_CTX_DATA, &transfer);
  set(CURLOPT_WRITEFUNCTION, Receive);
  set(CURLOPT_WRITEDATA, &transfer);
  if (!body.empty()) {
    set(CURLOPT_HTTPHEADER, headers.get());
    set(CURLOPT_POSTFIELDS, body.c_str());
  }
  if (login.password) {
    set(CURLOPT_USERNAME, login.user.c_str());
    set(CURLOPT_PASSWORD, login.password->text.c_str());
  }
  if (code == CURLE_OK) code = curl_easy_perform(curl.get());
  if (code != CURLE_OK) return TransferError(url, code, detail, transfer);

  const std::optional<absl::Time> date = DateOf(curl.get());
  if (date && transfer.server.Contains(*date)) {
    clock_.HearStated(*date);
  } else if (date && transfer.server.end < std::min(*date, WallTime())) {
    return absl::UnauthenticatedError("the server at " + url +
                                      " is not trusted: its certificate expired at " +
                                      TimeText(transfer.server.end));
  }
  long status = 0;
  curl_off_t seconds = 0;
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &status);
  curl_easy_getinfo(curl.get(), CURLINFO_RETRY_AFTER, &seconds);
  retry_after_ = std::min(absl::Seconds(seconds), absl::Hours(24));
  if (status != 200) return HttpError(url, status, transfer.body);
  absl::StatusOr<Certificates> certificates =
      ParseCertificates(transfer.body, "what " + url + " sent");
  if (!certificates.ok()) return RefuseReply(std::string(certificates.status().message()));
  return certificates;
}

absl::Status EstClient::AskTime() {
  absl::Status status = Exchange("cacerts", {}, "").status();
  if (!absl::IsPermissionDenied(status)) return status;
  const std::vector<Credential> credentials = Credentials();
  if (credentials.empty()) return status;
  ASSIGN_OR_RETURN(const Login login, LoginBy(credentials.front().tls_key));
  return Exchange("cacerts", login, "").status();
}

absl::StatusOr<Certificates> EstClient::EnrolBy(const Credential& credential, X509_REQ* csr) {
  ASSIGN_OR_RETURN(Login login, LoginBy(credential.tls_key));
  // This comes first, so that its failure spends no password.
  ASSIGN_OR_RETURN(const Certificates issuers, Exchange("cacerts", login, ""));
  if (credential.uses_password) {
    login.user = settings_.user.empty() ? Names::Of(csr).common_name : settings_.user;
    ASSIGN_OR_RETURN(Password password, Password::Read(settings_.password_file));
    login.password.emplace(std::move(password));
  }
  const std::string body = InLines(absl::Base64Escape(DerOf(csr)), "\r\n");
  ASSIGN_OR_RETURN(Certificates reply, Exchange(credential.operation, login, body));
  Append(reply, issuers);
  return reply;
}

absl::StatusOr<Certificates> EstClient::Enrol(X509_REQ* csr, X509_REQ* renewal) {
  absl::Status last =
      absl::InvalidArgumentError("key " + standing_.key +
                                 " has no certificate that it can show in TLS: give "
                                 "--password-file or --factory-key, or use --command");
  std::vector<std::string> failures;
  for (const Credential& credential : Credentials()) {
    const bool renews = std::string_view(credential.operation) == kRenewal;
    absl::StatusOr<Certificates> reply = EnrolBy(credential, renews ? renewal : csr);
    if (reply.ok()) return reply;
    last = reply.status();
    failures.push_back(absl::StrCat("with ", credential.description, ", ", last.message()));
    if (!absl::IsPermissionDenied(last)) break;
  }
  if (failures.size() <= 1) return last;
  return client::Error(last.code(), client::Reason(last), absl::StrJoin(failures, "; "));
}

}  // namespace mortise::enrol
