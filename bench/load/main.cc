// mortise-load: puts a daemon under load, checks its answers and measures it.
#include <csignal>

#include "absl/strings/str_cat.h"
#include "bench/load/report.h"
#include "client/command/connection.h"

namespace mortise::load {
namespace {

std::vector<Workload> Workloads() {
  std::vector<Workload> all;
  for (const auto group : {CryptoWorkloads, MPinWorkloads}) {
    for (const Workload& workload : group()) all.push_back(workload);
  }
  return all;
}

std::atomic<bool> interrupted{false};

// The first signal ends the run in good order, keys deleted; a second one kills.
void CatchSignals() {
  struct sigaction action{};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
}

absl::StatusOr<Settings> SettingsOf(const cli::Arguments& arguments, const Workload& workload,
                                    const client::Client& daemon) {
  RETURN_IF_ERROR(arguments.AtMostOneOf({"--key", "--algorithm"}));
  Settings settings;
  settings.operation = workload.name;
  settings.algorithm = arguments.Text("--algorithm", workload.default_algorithm);
  settings.key = arguments.Text("--key");
  if (!settings.key.empty()) {
    ASSIGN_OR_RETURN(const v1::Key key, daemon.GetKey(settings.key));
    settings.algorithm = key.algorithm();
  }
  if (*workload.default_algorithm == '\0' && !settings.algorithm.empty()) {
    return absl::InvalidArgumentError(settings.operation + " uses no key or algorithm");
  }
  settings.key_prefix = arguments.Text("--key-prefix", "mortise-load/");
  settings.size = workload.has_payload ? arguments.Number("--size", 32) : 0;
  settings.concurrency = arguments.Number("--concurrency", 4);
  settings.connections = std::min(arguments.Number("--connections", 32), settings.concurrency);
  settings.pipeline = arguments.Number("--pipeline");
  settings.batch = arguments.Number("--batch", settings.pipeline == 0 ? 0 : 1);
  settings.rate = arguments.Number("--rate");
  settings.count = arguments.Number("--count");
  settings.duration = arguments.Duration(
      "--duration", settings.count == 0 ? absl::Seconds(10) : absl::InfiniteDuration());
  if (settings.duration == absl::ZeroDuration()) {
    return absl::InvalidArgumentError("--duration must be longer than 0");
  }
  return settings;
}

absl::StatusOr<client::Options> OptionsOf(const cli::Arguments& arguments) {
  client::Options options = client::Options::FromEnvironment();
  const std::string transport = arguments.Choice("--transport");
  if (transport == "frames" &&
      arguments.Text("--address", options.address).rfind("unix:", 0) != 0) {
    return absl::InvalidArgumentError("--transport frames needs a Unix socket");
  }
  options.use_grpc = transport == "grpc";
  return options;
}

absl::StatusOr<Outcome> Measure(const cli::Arguments& arguments, const Workload& workload,
                                const Settings& settings, const client::Client& daemon) {
  Setup setup(daemon, settings);
  ASSIGN_OR_RETURN(const DriverFactory make_driver, workload.prepare(setup));
  ASSIGN_OR_RETURN(client::Options options, OptionsOf(arguments));
  options.max_connections = 1;
  options.back_off = !arguments.Has("--no-backoff");
  std::vector<client::Client> connections;
  while (connections.size() < settings.connections) {
    ASSIGN_OR_RETURN(const client::Client connection, cli::Connect(arguments, options));
    RETURN_IF_ERROR(connection.CheckHealth());  // Connects before the clock starts.
    connections.push_back(connection);
  }
  std::vector<std::unique_ptr<Driver>> drivers;
  while (drivers.size() < settings.concurrency) {
    drivers.push_back(make_driver(connections[drivers.size() % connections.size()]));
  }
  Progress previous{};
  return Run(settings, drivers, interrupted, [&](const Progress& now) {
    if (!arguments.Has("--quiet")) PrintProgress(previous, now);
    previous = now;
  });
}

absl::Status Load(const cli::Arguments& arguments) {
  RETURN_IF_ERROR(arguments.AtMostOneOf({"OPERATION", "--operation"}));
  const std::string name = arguments.Choice("OPERATION") + arguments.Choice("--operation");
  Workload workload = Workloads().front();
  for (const Workload& each : Workloads()) {
    if (name == each.name) workload = each;
  }
  ASSIGN_OR_RETURN(const client::Options options, OptionsOf(arguments));
  ASSIGN_OR_RETURN(const client::Client daemon, cli::Connect(arguments, options));
  ASSIGN_OR_RETURN(const Settings settings, SettingsOf(arguments, workload, daemon));
  CatchSignals();
  ASSIGN_OR_RETURN(const Outcome outcome, Measure(arguments, workload, settings, daemon));
  (arguments.json() ? PrintAsJson : PrintAsTable)(settings, outcome);

  const auto& reasons = outcome.failures.by_reason;
  if (reasons.empty()) return absl::OkStatus();
  // A wrong answer outranks any error.
  const auto wrong = reasons.find(std::string(client::kNotValid));
  const auto& [reason, kind] = wrong != reasons.end() ? *wrong : *reasons.begin();
  return client::Error(
      kind.example.code(), reason,
      absl::StrCat(outcome.failures.total, " operations failed: ", kind.example.message()));
}

cli::Command Describe() {
  using cli::Number;
  std::vector<std::string> names;
  for (const Workload& workload : Workloads()) names.emplace_back(workload.name);
  cli::Parameter named = cli::Choice("--operation", names, "The same as OPERATION");
  named.placeholder = "NAME";
  const cli::Parameters own = {
      cli::Choice("OPERATION", names, "What to measure (sign)"),
      named,
      cli::Text("--algorithm", "NAME", "Of the key that it makes, and deletes afterwards"),
      cli::Text("--key-prefix", "PREFIX", "Of that key's name (mortise-load/)"),
      cli::Text("--key", "KEY", "Use this key instead"),
      Number("--size", "Bytes in each message, such as 16K (32)", 0, client::kMaxMessageBytes),
      Number("--concurrency", "Workers, each with one call or stream at a time (4)", 1, 1024),
      Number("--connections", "Connections for them to share (one each, up to 32)", 1, 1024),
      cli::Choice("--transport", {"frames", "grpc"}, "How to call (frames on a Unix socket)"),
      cli::Flag("--no-backoff", "Count an OVERLOADED call as failed, and do not send it again"),
      Number("--batch", "Send batches of N operations", 1, client::kMaxBatchOperations),
      Number("--pipeline", "Send them over streams, with N in flight on each", 1, 1024),
      Number("--rate", "Operations a second, timed from when each was due (no limit)"),
      cli::Duration("--duration", "Stop after this long (10s, unless --count is given)"),
      Number("--count", "Stop after N operations"),
      cli::Flag("--quiet", "Print no progress")};
  return {"",
          "Puts mortised under load, checks its answers, and reports throughput and latency.",
          own + cli::CommonParameters(),
          {"mortise-load sign --algorithm ed25519 --count 1000",
           "mortise-load encrypt --size 1K --batch 64 --pipeline 4 --duration 1s",
           "mortise-load verify --rate 200 --duration 1s --json"},
          Load};
}

}  // namespace
}  // namespace mortise::load

int main(int argc, char** argv) {
  return mortise::cli::Run("mortise-load", {mortise::load::Describe()}, argc, argv);
}
