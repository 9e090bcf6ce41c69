#include "core/host/system_random.h"

#include <sys/random.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "core/ct/secret.h"
#include "core/random/ctr_drbg.h"

namespace mortise::host {
namespace {

using core::MutableBytes;

// No key is longer, so every key is the kernel's own output.
constexpr std::size_t kMaxDirectBytes = 1024;

void GetEntropy(MutableBytes out) {
  while (!out.empty()) {
    const ssize_t got = getrandom(out.data(), out.size(), 0);
    if (got < 0 && errno != EINTR) {
      std::perror("mortise: no random numbers: getrandom");
      std::abort();
    }
    if (got > 0) out = out.subspan(static_cast<std::size_t>(got));
  }
}

class KernelRandom final : public core::RandomSource {
 public:
  void Fill(MutableBytes out) override {
    if (out.size() <= kMaxDirectBytes) return GetEntropy(out);
    // Faster than the kernel on long requests. This generator serves no other request.
    core::SecretArray<core::CtrDrbg::kSeedBytes> seed;
    GetEntropy(seed);
    core::CtrDrbg(seed).Fill(out);
  }
};

}  // namespace

core::RandomSource& SystemRandom() {
  static KernelRandom random;
  return random;
}

}  // namespace mortise::host
