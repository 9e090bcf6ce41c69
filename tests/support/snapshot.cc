#include "tests/support/snapshot.h"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <fstream>
#include <string>

namespace mortise::test {
namespace {

void KeepEveryPageOnFork() {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    const auto start = static_cast<std::uintptr_t>(std::stoull(line, nullptr, 16));
    const auto end =
        static_cast<std::uintptr_t>(std::stoull(line.substr(line.find('-') + 1), nullptr, 16));
    syscall(SYS_madvise, start, end - start, MADV_KEEPONFORK);
  }
}

}  // namespace

Bytes InResumedSnapshot(const std::function<Bytes()>& work) {
  KeepEveryPageOnFork();
  int ends[2];
  EXPECT_EQ(pipe(ends), 0);
  const auto copy = static_cast<pid_t>(syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0));
  if (copy == 0) {
    const Bytes result = work();
    const ssize_t written = write(ends[1], result.data(), result.size());
    syscall(SYS_exit_group, written == static_cast<ssize_t>(result.size()) ? 0 : 1);
  }
  close(ends[1]);
  Bytes result;
  for (core::Byte byte = 0; read(ends[0], &byte, 1) == 1;) result.push_back(byte);
  close(ends[0]);
  int status = -1;
  EXPECT_EQ(waitpid(copy, &status, 0), copy);
  EXPECT_EQ(status, 0);
  return result;
}

}  // namespace mortise::test
