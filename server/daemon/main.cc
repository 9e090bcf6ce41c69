#include <systemd/sd-daemon.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "common/file_rule.h"
#include "core/host/processor.h"
#include "keystore/algorithms/algorithm.h"
#include "keystore/custody/recipients.h"
#include "keystore/store/key_store.h"
#include "server/base/notices.h"
#include "server/base/system.h"
#include "server/config/command_line.h"
#include "server/daemon/daemon.h"
#include "server/daemon/store_tasks.h"

namespace mortise::server {
namespace {

int Fail(const absl::Status& status) {
  const std::string cause = keystore::ReasonOf(status);
  Log(LogLevel::kError, status.message(), cause.empty() ? "" : Concat(" (", cause, ")"));
  const bool misused = cause == reason::kBadConfig.name || cause == common::kOutputConflict;
  return misused ? kExitUsage : kExitFailure;
}

absl::Status SelectAndTestKernels() {
  const bool selected = host::SelectKernelsFromEnvironment();
  std::string known;
  std::string active;
  for (const host::NamedFeature& feature : host::FeatureNames()) {
    known += Concat(" ", feature.name);
    if (core::HasFeatures(feature.feature)) active += Concat(" ", feature.name);
  }
  if (!selected) {
    return Error(reason::kBadConfig,
                 "MORTISE_MASK_FEATURES must list, with commas, some of:", known);
  }
  RETURN_IF_ERROR(keystore::RunSelfTests());
  Log(LogLevel::kInfo, "self-tests passed on the kernels:", active.empty() ? " portable" : active);
  return absl::OkStatus();
}

// For a command that runs once: its output must not land on what it reads, or on a store.
absl::StatusOr<Config> LoadConfigAndAdmitFiles(const CommandLine& line) {
  for (const std::string& path :
       {line.sources.file, line.restore, line.extract_backup_key, line.list_backup,
        line.passphrase_file, line.private_key_file, line.backup_key_file, line.open_share}) {
    RETURN_IF_ERROR(common::AdmitInput("", path));
  }
  for (const std::string& path : line.share_files) RETURN_IF_ERROR(common::AdmitInput("", path));
  RETURN_IF_ERROR(common::AdmitStandardOutputs());
  ASSIGN_OR_RETURN(Config config, LoadConfig(line.sources));
  for (const std::string& path :
       {config.key_file, config.backup_recipients, config.tls.certificate, config.tls.private_key,
        config.tls.client_ca, config.tls.crl, config.tpm_owner_password_file}) {
    RETURN_IF_ERROR(common::AdmitInput("", path));
  }
  return config;
}

using Task = absl::Status (*)(const CommandLine&, const Config&);

// The certificates need not exist yet, so it reads only the settings.
absl::Status RunTask(Task task, const CommandLine& line) {
  ASSIGN_OR_RETURN(const Config config, LoadConfigAndAdmitFiles(line));
  ConfigureLog(config.log_level, config.log_format);
  RETURN_IF_ERROR(SelectAndTestKernels());
  return task(line, config);
}

absl::Status CheckConfig(const CommandLine& line) {
  RETURN_IF_ERROR(LoadConfigAndAdmitFiles(line).status());
  ASSIGN_OR_RETURN(const Setup setup, Setup::Load(line.sources));
  if (setup.tls) RETURN_IF_ERROR(setup.tls->CheckCrlFile());
  if (const std::string& path = setup.config.backup_recipients; !path.empty()) {
    RETURN_IF_ERROR(keystore::ReadNamedRecipients(path).status());
  }
  std::printf("The settings are good: %zu rules, TCP %s.\n", setup.config.rules.size(),
              setup.tls ? "with mutual TLS" : "off");
  return absl::OkStatus();
}

enum class Ending { kDone, kRestart };

// Reloads at each SIGHUP. Meanwhile it feeds systemd's watchdog if there is one, and gives a TPM or
// a key file that was late another chance.
Ending AwaitEnd(const sigset_t& signals, Daemon& daemon) {
  absl::Duration pause = absl::Seconds(5);
  std::uint64_t microseconds = 0;
  const bool watched = sd_watchdog_enabled(0, &microseconds) > 0;
  if (watched) pause = std::min(pause, absl::Microseconds(microseconds / 2));
  const timespec interval = absl::ToTimespec(pause);
  while (true) {
    if (watched && daemon.TakePulse()) Notify("WATCHDOG=1");
    const int signal = sigtimedwait(&signals, nullptr, &interval);
    if (signal == SIGHUP) {
      Notify("RELOADING=1");
      daemon.Reload();
    } else if (signal > 0) {
      return Ending::kDone;
    }
    if (daemon.RetryUnseal()) {
      Log(LogLevel::kInfo, "the key file has come: restarting, so that systemd hands it over");
      return Ending::kRestart;
    }
    if (signal == SIGHUP) Notify("READY=1\n" + daemon.StatusNotice());
  }
}

absl::StatusOr<Ending> Serve(const CommandLine& line) {
  // Before the first thread, so that every one inherits the mask.
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  DetachLog();

  ASSIGN_OR_RETURN(Setup setup, Setup::Load(line.sources));
  RETURN_IF_ERROR(SelectAndTestKernels());
  ASSIGN_OR_RETURN(auto daemon, Daemon::Start(std::move(setup), line));
  Notify("READY=1\n" + daemon->StatusNotice());
  const Ending ending = AwaitEnd(signals, *daemon);
  Notify("STOPPING=1");
  Log(LogLevel::kInfo, "stopping");
  daemon.reset();
  Log(LogLevel::kInfo, "stopped");
  FlushNotices();
  return ending;
}

// Null if the daemon is to serve, or to check its config.
Task TaskOf(const CommandLine& line) {
  if (line.init) return InitStore;
  if (!line.restore.empty()) return RestoreStore;
  if (!line.list_backup.empty()) return ListBackup;
  if (!line.extract_backup_key.empty()) return ExtractBackupKey;
  if (!line.open_share.empty()) return OpenShare;
  if (!line.free_counter.empty()) return FreeCounter;
  return line.check ? CheckStore : nullptr;
}

absl::StatusOr<Ending> Run(const CommandLine& line) {
  RETURN_IF_ERROR(PrepareProcess());
  if (!line.check_config) RETURN_IF_ERROR(RequireLockedMemory());
  const Task task = TaskOf(line);
  if (task == nullptr && !line.check_config) return Serve(line);
  RETURN_IF_ERROR(task != nullptr ? RunTask(task, line) : CheckConfig(line));
  return Ending::kDone;
}

int ExitCodeOf(const absl::StatusOr<Ending>& ending) {
  if (!ending.ok()) return Fail(ending.status());
  return *ending == Ending::kRestart ? kExitRestart : 0;
}

}  // namespace
}  // namespace mortise::server

int main(int argc, char** argv) {
  using namespace mortise::server;
  const std::variant<CommandLine, int> line = ParseCommandLine(argc, argv);
  if (const int* exit_code = std::get_if<int>(&line)) return *exit_code;
  const int exit_code = ExitCodeOf(Run(std::get<CommandLine>(line)));
  FlushLog();
  return exit_code;
}
