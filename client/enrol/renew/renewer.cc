#include "client/enrol/renew/renewer.h"

#include <algorithm>
#include <cmath>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/command/output_file.h"
#include "client/enrol/renew/reply.h"
#include "core/host/status_macros.h"

namespace mortise::enrol {
namespace {

// The request that is under way, the same in the certificate's names, the checked reply, and the
// chain that the services know.
constexpr char kRequestNote[] = "request.der";
constexpr char kRenewalNote[] = "renewal.der";
constexpr char kReplyNote[] = "reply.pem";
constexpr char kAnnouncedNote[] = "announced.pem";

constexpr absl::Duration kAskTimeEvery = absl::Hours(6);

constexpr Metrics::Name kExpiryMetric{"mortise_renew_expiry_timestamp_seconds",
                                      "When the key's chain expires, or 0 without a trusted one."};
constexpr Metrics::Name kDueMetric{"mortise_renew_due_timestamp_seconds",
                                   "When its renewal is due, or 0 without a trusted chain."};
constexpr Metrics::Name kFailuresMetric{"mortise_renew_consecutive_failures",
                                        "Passes that have failed since the last good one."};
constexpr Metrics::Name kAttemptsMetric{"mortise_renew_attempts_total",
                                        "Attempts to renew, by outcome."};
constexpr Metrics::Name kClockMetric{"mortise_renew_clock_offset_seconds",
                                     "How far this box's clock is ahead of the CA's."};

v1::KeyRef RefTo(const v1::Key& key, std::uint32_t version) {
  v1::KeyRef ref;
  ref.set_name(key.name());
  ref.set_uid(key.uid());
  ref.set_version(version);
  return ref;
}

const v1::KeyVersion& NewestOf(const v1::Key& key) {
  return *std::max_element(key.versions().begin(), key.versions().end(),
                           [](const auto& a, const auto& b) { return a.version() < b.version(); });
}

std::string CsrPem(X509_REQ* csr) {
  const openssl::Owned<BIO> out(BIO_new(BIO_s_mem()));
  PEM_write_bio_X509_REQ(out.get(), csr);
  return TextIn(out);
}

}  // namespace

Renewer::Renewer(RenewerSettings settings, client::Client daemon, Notes notes, Metrics metrics)
    : settings_(std::move(settings)),
      daemon_(std::move(daemon)),
      notes_(std::move(notes)),
      metrics_(std::move(metrics)) {
  metrics_.Gauge(kFailuresMetric, 0);
  for (const char* outcome : {"renewed", "failed"}) {
    metrics_.Count(kAttemptsMetric, {{"outcome", outcome}}, 0);
  }
}

absl::StatusOr<Renewer::Situation> Renewer::Look() {
  Situation situation;
  Standing& standing = situation.standing;
  standing.key = settings_.key;
  ASSIGN_OR_RETURN(situation.trusted, ReadCertificates(settings_.trust_file));
  ASSIGN_OR_RETURN(situation.key, daemon_.GetKey(settings_.key));
  const std::uint32_t primary = situation.key.primary_version();
  for (const v1::KeyVersion& version : situation.key.versions()) {
    if (version.version() != primary || version.state() == v1::VERSION_STATE_ENABLED) continue;
    return absl::FailedPreconditionError("key " + settings_.key +
                                         " is not renewed while its primary version is disabled");
  }
  if (!wanted_ && !(settings_.subject.empty() && settings_.alt_names.empty())) {
    ASSIGN_OR_RETURN(const Csr sample, MakeCsr(situation, primary, Naming::kAsGiven));
    wanted_ = Names::Of(sample.get());
  }

  v1::GetCertificateChainRequest request;
  *request.mutable_key() = RefTo(situation.key, primary);
  const absl::StatusOr<v1::GetCertificateChainResponse> stored = daemon_.Call(request);
  if (stored.ok()) {
    situation.pem = stored->pem();
    ASSIGN_OR_RETURN(standing.chain, ParseCertificates(situation.pem, "the key's chain"));
    X509* const leaf = standing.chain.front().get();
    standing.trusted = BuildChain(leaf, standing.chain, situation.trusted, clock_.Now()).ok();
    standing.renewable = standing.trusted && (!wanted_ || Names::Of(leaf).Cover(*wanted_));
  } else if (client::Reason(stored.status()) != "NO_CERTIFICATE") {
    return stored.status();
  } else if (!wanted_) {
    return absl::InvalidArgumentError("key " + settings_.key +
                                      " has no certificate yet: give --subject or --san");
  }

  const auto seconds = [](absl::Time time) {
    return static_cast<double>(absl::ToUnixSeconds(time));
  };
  metrics_.Gauge(kExpiryMetric, standing.trusted ? seconds(ValidityOf(standing.chain).end) : 0);
  metrics_.Gauge(kDueMetric, standing.trusted ? seconds(RenewalTimeOf(standing.chain)) : 0);
  return situation;
}

absl::StatusOr<Csr> Renewer::MakeCsr(const Situation& situation, std::uint32_t version,
                                     Naming naming) const {
  v1::CreateCsrRequest request;
  *request.mutable_key() = RefTo(situation.key, version);
  if (naming == Naming::kAsGiven) {
    request.set_subject(settings_.subject);
    for (const std::string& name : settings_.alt_names) request.add_alt_names(name);
  } else {
    const Names current = Names::Of(situation.standing.chain.front().get());
    request.set_subject(current.EscapedSubject());
    for (const std::string& name : current.alt_names_as_written) request.add_alt_names(name);
  }
  ASSIGN_OR_RETURN(const v1::CreateCsrResponse response, daemon_.Call(request));
  return ParseCsr(response.pem());
}

bool Renewer::NeedsRenewal(const Situation& situation) {
  if (settings_.force || !situation.standing.renewable) return true;
  // A clock that has stood still while the box was off would never find the renewal due.
  if (settings_.est && Uptime() >= ask_time_at_) {
    EstClient server(*settings_.est, daemon_, situation.standing, clock_);
    const bool answered = server.AskTime().ok();
    ask_time_at_ = Uptime() + (answered ? kAskTimeEvery : PauseAfter(5, settings_.interval));
  }
  const Certificates& chain = situation.standing.chain;
  const absl::Time now = clock_.Now();
  return IsDue(chain, now) && (Uptime() >= rest_until_ || now > ValidityOf(chain).end);
}

// A key's first certificate is for its primary. Each later one is for a new version, which an
// earlier attempt or the daemon's timed rotation may have staged already.
absl::StatusOr<std::uint32_t> Renewer::Stage(const Situation& situation) const {
  const v1::Key& key = situation.key;
  if (situation.standing.chain.empty()) return key.primary_version();
  const v1::KeyVersion& newest = NewestOf(key);
  if (newest.version() > key.primary_version() && newest.state() == v1::VERSION_STATE_ENABLED &&
      !newest.has_certificate_expire_time()) {
    return newest.version();
  }
  v1::RotateKeyRequest request;
  request.set_name(key.name());
  request.set_staged(true);
  request.set_expected_latest_version(newest.version());
  ASSIGN_OR_RETURN(const v1::RotateKeyResponse response, daemon_.Call(request));
  return NewestOf(response.key()).version();
}

// A CA that awaits someone's approval knows a request again only by its exact bytes.
absl::StatusOr<Csr> Renewer::RequestFor(const Situation& situation, std::uint32_t version,
                                        Naming naming) {
  const char* const note = naming == Naming::kAsGiven ? kRequestNote : kRenewalNote;
  ASSIGN_OR_RETURN(Csr fresh, MakeCsr(situation, version, naming));
  absl::StatusOr<Csr> earlier = ParseCsr(notes_.Get(note));
  if (earlier.ok() && PublicKeyOf(earlier->get()) == PublicKeyOf(fresh.get()) &&
      Names::Of(earlier->get()).Text() == Names::Of(fresh.get()).Text() &&
      X509_REQ_verify(earlier->get(), X509_REQ_get0_pubkey(earlier->get())) == 1) {
    return earlier;
  }
  notes_.Set(note, DerOf(fresh.get()));
  return fresh;
}

// By RFC 7030, section 4.2.2, a renewal repeats the certificate's names, also those that the CA has
// added. If the daemon cannot write one of them, the names that were given are the best there is.
absl::StatusOr<Certificates> Renewer::AskEstServer(const Situation& situation,
                                                   std::uint32_t version, X509_REQ* csr) {
  std::optional<Csr> renewal;
  if (wanted_ && situation.standing.renewable) {
    absl::StatusOr<Csr> made = RequestFor(situation, version, Naming::kAsCertified);
    if (!absl::IsInvalidArgument(made.status())) {
      ASSIGN_OR_RETURN(renewal, std::move(made));
    }
  }
  EstClient server(*settings_.est, daemon_, situation.standing, clock_);
  absl::StatusOr<Certificates> reply = server.Enrol(csr, renewal ? renewal->get() : csr);
  retry_after_ = server.retry_after();
  return reply;
}

absl::StatusOr<Certificates> Renewer::AskCommand(X509_REQ* csr) const {
  ASSIGN_OR_RETURN(
      const std::string printed,
      RunShell(*settings_.command, {{"MORTISE_RENEW_KEY", settings_.key}}, CsrPem(csr)));
  absl::StatusOr<Certificates> reply = ParseCertificates(printed, "the output of --command");
  if (!reply.ok()) return RefuseReply(std::string(reply.status().message()));
  return reply;
}

absl::Status Renewer::Promote(const Situation& situation, std::uint32_t version,
                              const Certificates& chain) {
  v1::SetCertificateChainRequest request;
  *request.mutable_key() = RefTo(situation.key, version);
  request.set_chain(PemOf(chain));
  request.set_promote(true);
  absl::Status status = daemon_.Call(request).status();
  // The daemon has only this box's clock to go by.
  if (client::Reason(status) != "CERTIFICATE_EXPIRED" || !clock_.confirmed()) return status;
  request.set_force(true);
  return daemon_.Call(request).status();
}

absl::Status Renewer::Renew(const Situation& situation) {
  ASSIGN_OR_RETURN(const std::uint32_t version, Stage(situation));
  ASSIGN_OR_RETURN(const Csr csr, RequestFor(situation, version,
                                             wanted_ ? Naming::kAsGiven : Naming::kAsCertified));
  const Certificates none;
  const Certificates& current = situation.standing.trusted ? situation.standing.chain : none;
  const auto check = [&](const Certificates& reply) {
    return CheckReply(reply, csr.get(), situation.trusted, current, clock_);
  };

  // A reply that could not be stored is not asked for again: that may have spent a password.
  absl::StatusOr<Certificates> chain = ParseCertificates(notes_.Get(kReplyNote), kReplyNote);
  if (chain.ok()) chain = check(*chain);
  if (!chain.ok() || ValidityOf(*chain).end < clock_.Now()) {
    ASSIGN_OR_RETURN(const Certificates reply, settings_.est
                                                   ? AskEstServer(situation, version, csr.get())
                                                   : AskCommand(csr.get()));
    ASSIGN_OR_RETURN(chain, check(reply));
    notes_.Set(kReplyNote, PemOf(*chain));
    clock_.HearIssued(ValidityOf(*chain));
  }
  RETURN_IF_ERROR(Promote(situation, version, *chain));
  notes_.Set(kReplyNote, "");

  // A chain may be due at once, if it is backdated or its issuer is about to expire.
  const absl::Time end = ValidityOf(*chain).end;
  rest_until_ = Uptime() + std::min((end - clock_.Now()) / 3, absl::Hours(24));
  settings_.force = false;
  Log(absl::StrCat("version ", version, " of key ", settings_.key, " is certified until ",
                   TimeText(end), ", and is the primary"));
  return absl::OkStatus();
}

absl::Status Renewer::Announce(const Situation& situation) {
  if (!situation.standing.trusted) return absl::OkStatus();
  if (!settings_.out_file.empty()) {
    const auto written = ReadCurrentFile(settings_.out_file, kMaxCertificatesBytes);
    if (!written.ok() || *written != situation.pem) {
      notes_.Set(kAnnouncedNote, "");
      RETURN_IF_ERROR(cli::WriteFile(settings_.out_file, situation.pem, cli::Secrecy::kPublic));
    }
  }
  if (!settings_.notify || notes_.Get(kAnnouncedNote) == situation.pem) return absl::OkStatus();
  const std::string version = std::to_string(situation.key.primary_version());
  RETURN_IF_ERROR(RunShell(*settings_.notify, {{"MORTISE_RENEW_KEY", settings_.key},
                                               {"MORTISE_RENEW_VERSION", version}})
                      .status());
  notes_.Set(kAnnouncedNote, situation.pem);
  return absl::OkStatus();
}

absl::Status Renewer::Pass() {
  retry_after_ = absl::ZeroDuration();
  ASSIGN_OR_RETURN(Situation situation, Look());
  absl::Status status;
  if (NeedsRenewal(situation)) {
    status = Renew(situation);
    metrics_.Count(kAttemptsMetric, {{"outcome", status.ok() ? "renewed" : "failed"}});
    if (status.ok()) {
      ASSIGN_OR_RETURN(situation, Look());
    }
  }
  metrics_.Gauge(kClockMetric, std::round(absl::ToDoubleSeconds(WallTime() - clock_.Now())));
  if (status.ok() && situation.standing.trusted) {
    const std::string due = TimeText(RenewalTimeOf(situation.standing.chain));
    if (std::exchange(logged_schedule_, due) != due) {
      Log("the next renewal of key " + settings_.key + " is due at " + due);
    }
  }
  absl::Status announced = Announce(situation);
  if (status.ok()) return announced;
  if (!announced.ok()) Log(std::string(announced.message()));
  return status;
}

void Renewer::RunForever() {
  for (int failures = 0;;) {
    const absl::Status status = Pass();
    failures = status.ok() ? 0 : failures + 1;
    metrics_.Gauge(kFailuresMetric, failures);
    absl::Duration pause = settings_.interval;
    if (!status.ok()) {
      pause = std::max(PauseAfter(failures, settings_.interval), retry_after_);
      Log(absl::StrCat(status.message(), "; trying again in ",
                       absl::FormatDuration(absl::Ceil(pause, absl::Seconds(1)))));
    }
    std::this_thread::sleep_for(absl::ToChronoMilliseconds(pause));
  }
}

}  // namespace mortise::enrol
