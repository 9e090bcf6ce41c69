#include "server/base/system.h"

#include <fcntl.h>
#include <malloc.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <csignal>
#include <cstdlib>

#include "core/host/timing.h"
#include "keystore/base/secure_memory.h"
#include "server/base/log.h"
#include "server/base/openssl_random.h"

namespace mortise::server {
namespace {

constexpr std::size_t kMinLockedBytes = 64 << 10;

void RaiseToHardLimit(int resource) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(resource, &limit);
}

std::string LockLimitAdvice() {
  rlimit limit{};
  getrlimit(RLIMIT_MEMLOCK, &limit);
  return keystore::Concat("RLIMIT_MEMLOCK is ", limit.rlim_cur >> 10,
                          " KiB: ", keystore::kRaiseLockLimit);
}

void LogShortage(keystore::Shortage shortage) {
  if (shortage == keystore::Shortage::kFirstEviction) {
    Log(LogLevel::kWarning, "locked memory is full, so fewer keys stay cached than cache_size ",
        "allows. ", LockLimitAdvice());
  } else {
    WarnSparingly(
        "a call needed more locked memory than there is, and used memory that can be "
        "swapped out. " +
        LockLimitAdvice());
  }
}

}  // namespace

absl::StatusOr<std::string> ReadSmallFile(const std::string& path) {
  constexpr std::size_t kMaxSize = 4 << 20;
  constexpr std::size_t kStep = 16 << 10;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.valid()) return SystemError("cannot open ", path);
  // Read in place: the string is wiped when it is freed, and a buffer on the stack would not be.
  std::string content;
  while (content.size() <= kMaxSize) {
    const std::size_t size = content.size();
    content.resize(size + kStep);
    const ssize_t count = TEMP_FAILURE_RETRY(read(file.number(), &content[size], kStep));
    if (count < 0) return SystemError("cannot read ", path);
    content.resize(size + count);
    if (count == 0) return content;
  }
  return Error(reason::kBadConfig, path, " is larger than 4 MiB: is it the right file?");
}

std::size_t ProcessorCount() {
  cpu_set_t processors;
  return sched_getaffinity(0, sizeof processors, &processors) == 0 ? CPU_COUNT(&processors) : 1;
}

// On Linux these belong to a thread, and 0 stands for this one. Before 6.12 the slice is ignored.
// No priority is the lowest, since any of this work may hold a lock that others wait for.
void SetThreadRole(ThreadRole role) {
  struct {  // The kernel's struct sched_attr, which glibc 2.36 does not declare.
    std::uint32_t size, policy;
    std::uint64_t flags;
    std::int32_t niceness;
    std::uint32_t priority;
    std::uint64_t slice_nanoseconds, deadline, period;
  } attributes{};
  if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0) return;
  if (attributes.policy != SCHED_OTHER) return;  // The operator has chosen.
  attributes.slice_nanoseconds = role == ThreadRole::kLightCalls ? 100'000 : 5'000'000;
  if (role == ThreadRole::kHeavyWork) attributes.niceness += 5;
  if (role == ThreadRole::kBackground) attributes.niceness += 10;
  syscall(SYS_sched_setattr, 0, &attributes, 0);
}

absl::Status PrepareProcess() {
  // If standard error is closed, the next file opened would take its number, and get the log.
  Descriptor filler(open("/dev/null", O_RDWR));
  while (filler.valid() && filler.number() <= STDERR_FILENO) {
    filler.Release();
    filler = Descriptor(open("/dev/null", O_RDWR));
  }
  const rlimit no_core{0, 0};
  if (setrlimit(RLIMIT_CORE, &no_core) != 0 || prctl(PR_SET_DUMPABLE, 0) != 0) {
    return SystemError("cannot switch core dumps off");
  }
  RaiseToHardLimit(RLIMIT_NOFILE);
  RaiseToHardLimit(RLIMIT_MEMLOCK);
  host::EnableDataIndependentTiming();
  MakeOpenSslUseSystemRandom();
  // tpm2-tss would write its own lines into the log. Its errors reach ours.
  setenv("TSS2_LOG", "all+none", /*replace=*/0);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
#ifdef M_ARENA_MAX
  // By default each thread gets a heap of its own, and keeps that heap's peak.
  mallopt(M_ARENA_MAX, static_cast<int>(ProcessorCount()));
#endif
  return absl::OkStatus();
}

absl::Status RequireLockedMemory() {
  if (!keystore::CanLockMemory(kMinLockedBytes)) {
    return Error(reason::kSystemError, "cannot lock ", kMinLockedBytes >> 10,
                 " KiB of memory, which keys need to stay out of swap. ", LockLimitAdvice());
  }
  keystore::SetShortageListener(LogShortage);
  return absl::OkStatus();
}

}  // namespace mortise::server
