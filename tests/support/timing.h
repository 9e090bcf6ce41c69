// Reads and writes PSTATE.DIT, apart from the code under test.
#pragma once

#if defined(__aarch64__)
#include <csetjmp>
#include <csignal>

namespace mortise::test {

// By trying the register, so that a wrong detection cannot make the tests pass.
inline bool HasDit() {
  static sigjmp_buf faulted;
  static volatile bool readable;
  readable = false;
  const auto before = std::signal(SIGILL, [](int /*signal*/) { siglongjmp(faulted, 1); });
  if (sigsetjmp(faulted, 1) == 0) {
    __asm__ __volatile__("mrs x0, S3_3_C4_C2_5" : : : "x0", "memory");
    readable = true;
  }
  std::signal(SIGILL, before);
  return readable;
}

inline bool DitIsSet() {
  unsigned long dit = 0;
  if (HasDit()) __asm__ __volatile__("mrs %0, S3_3_C4_C2_5" : "=r"(dit));
  return dit != 0;
}

inline void ClearDit() {
  if (HasDit()) __asm__ __volatile__("msr S3_3_C4_C2_5, xzr");
}

}  // namespace mortise::test
#endif
