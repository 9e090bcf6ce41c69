// Keeps one key certified. Each pass starts from what the daemon holds, so a renewal that was cut
// short at any step goes on from there.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/enrol/metrics.h"
#include "client/enrol/names.h"
#include "client/enrol/renew/est_client.h"
#include "client/enrol/renew/notes.h"
#include "client/enrol/renew/shell.h"

namespace mortise::enrol {

struct RenewerSettings {
  std::string key;
  // With neither, the names are those of the current certificate.
  std::string subject;
  std::vector<std::string> alt_names;
  std::string trust_file;
  // Exactly one of these two.
  std::optional<EstSettings> est;
  std::optional<ShellCommand> command;
  std::string out_file;
  std::optional<ShellCommand> notify;
  absl::Duration interval;
  bool force = false;
};

class Renewer {
 public:
  Renewer(RenewerSettings settings, client::Client daemon, Notes notes, Metrics metrics);

  // Renews if that is due, and tells the services if they do not know the current chain.
  absl::Status Pass();
  [[noreturn]] void RunForever();

 private:
  // The key as one pass finds it.
  struct Situation {
    v1::Key key;
    Certificates trusted;
    Standing standing;
    std::string pem;
  };

  // Whether a request has the names of the settings, or those of the key's certificate.
  enum class Naming { kAsGiven, kAsCertified };

  absl::StatusOr<Situation> Look();
  absl::StatusOr<Csr> MakeCsr(const Situation& situation, std::uint32_t version,
                              Naming naming) const;
  bool NeedsRenewal(const Situation& situation);
  absl::Status Renew(const Situation& situation);
  absl::StatusOr<std::uint32_t> Stage(const Situation& situation) const;
  absl::StatusOr<Csr> RequestFor(const Situation& situation, std::uint32_t version, Naming naming);
  absl::StatusOr<Certificates> AskEstServer(const Situation& situation, std::uint32_t version,
                                            X509_REQ* csr);
  absl::StatusOr<Certificates> AskCommand(X509_REQ* csr) const;
  absl::Status Promote(const Situation& situation, std::uint32_t version,
                       const Certificates& chain);
  absl::Status Announce(const Situation& situation);

  RenewerSettings settings_;
  const client::Client daemon_;
  Notes notes_;
  const Metrics metrics_;
  Clock clock_;
  // The settings' names, as the daemon reads them.
  std::optional<Names> wanted_;
  // By Uptime().
  absl::Duration ask_time_at_, rest_until_;
  absl::Duration retry_after_;
  std::string logged_schedule_;
};

}  // namespace mortise::enrol
