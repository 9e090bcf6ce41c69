#include "core/host/timing.h"

#if defined(__aarch64__)
#include <asm/hwcap.h>
#include <sys/auxv.h>

#include <cstdint>
#endif

namespace mortise::host {
namespace {

#if defined(__aarch64__)
// S3_3_C4_C2_5 is the register DIT, by a name that an assembler for ARMv8.0 accepts.
constexpr std::uint64_t kDitBit = std::uint64_t{1} << 24;

bool ProcessorHasDit() {
  const unsigned long hwcap = getauxval(AT_HWCAP);
  if ((hwcap & HWCAP_DIT) != 0) return true;
  // QEMU 7 has the feature but not that flag. With HWCAP_CPUID, a program may read the ID register.
  if ((hwcap & HWCAP_CPUID) == 0) return false;
  std::uint64_t features = 0;
  __asm__ __volatile__("mrs %0, ID_AA64PFR0_EL1" : "=r"(features));
  return (features >> 48 & 0xf) != 0;
}

// Whether the mode was off, and is on now.
bool SwitchDitOn() {
  static const bool has_dit = ProcessorHasDit();
  if (!has_dit) return false;  // The register would fault.
  std::uint64_t dit = 0;
  __asm__ __volatile__("mrs %0, S3_3_C4_C2_5" : "=r"(dit));
  if ((dit & kDitBit) != 0) return false;
  // The barriers keep what follows from running early, in the old mode.
  __asm__ __volatile__("msr S3_3_C4_C2_5, %0; dsb nsh; isb" : : "r"(kDitBit) : "memory");
  return true;
}

void SwitchDitOff() { __asm__ __volatile__("msr S3_3_C4_C2_5, xzr" : : : "memory"); }
#else
bool SwitchDitOn() { return false; }
void SwitchDitOff() {}
#endif

}  // namespace

void EnableDataIndependentTiming() { SwitchDitOn(); }

DataIndependentTiming::DataIndependentTiming() : switched_on_(SwitchDitOn()) {}

DataIndependentTiming::~DataIndependentTiming() {
  if (switched_on_) SwitchDitOff();
}

}  // namespace mortise::host
