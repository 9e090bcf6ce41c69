// The client's side of EST (RFC 7030), on libcurl.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/client.h"
#include "client/enrol/process.h"
#include "client/enrol/renew/schedule.h"
#include "client/enrol/tls_identity.h"

namespace mortise::enrol {

struct EstSettings {
  std::string url;  // From EstUrlOf.
  std::string ca_file;
  std::string factory_key;
  std::string password_file;
  std::string user;
  absl::Duration time_limit;
};

// Up to where an operation's name follows. "https://HOST" stands for its /.well-known/est.
absl::StatusOr<std::string> EstUrlOf(const std::string& given);

// What the key has to show for itself.
struct Standing {
  std::string key;
  // The primary version's chain. Empty if it has none.
  Certificates chain;
  // It leads to a trusted CA, and then also bears the names that are wanted.
  bool trusted = false;
  bool renewable = false;
};

// For one attempt.
class EstClient {
 public:
  // Tells `clock` the time that the server states.
  EstClient(const EstSettings& settings, const client::Client& daemon, const Standing& standing,
            Clock& clock)
      : settings_(settings), daemon_(daemon), standing_(standing), clock_(clock) {}

  absl::Status AskTime();
  // The reply's certificates and the CA's, all unchecked. It tries the key's own certificate, the
  // factory's and the password, in that order, while the server refuses them.
  // `renewal` is the request for simplereenroll, and is for the same key as `csr`.
  absl::StatusOr<Certificates> Enrol(X509_REQ* csr, X509_REQ* renewal);
  // How long the server has asked to be left alone.
  absl::Duration retry_after() const { return retry_after_; }

 private:
  struct Credential {
    std::string description;
    const char* operation;
    std::string tls_key;  // Or empty.
    bool uses_password = false;
  };
  struct Login {
    std::optional<TlsIdentity> identity;
    std::string user;
    std::optional<Password> password;
  };

  std::vector<Credential> Credentials() const;
  absl::StatusOr<Login> LoginBy(const std::string& tls_key) const;
  absl::StatusOr<Certificates> EnrolBy(const Credential& credential, X509_REQ* csr);
  // Posts `body`, unless it is empty. PERMISSION_DENIED means that another login may do better.
  absl::StatusOr<Certificates> Exchange(const char* operation, const Login& login,
                                        const std::string& body);
  absl::Time EarliestServerExpiry(const Login& login) const;

  const EstSettings& settings_;
  const client::Client& daemon_;
  const Standing& standing_;
  Clock& clock_;
  absl::Duration retry_after_;
};

}  // namespace mortise::enrol
