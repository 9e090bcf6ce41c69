// The generator that everything outside the core uses.
#pragma once

#include "core/random/random_source.h"

namespace mortise::host {

// Any thread may use the result at any time, also after a fork, and for any length. Each draw asks
// the kernel, and no state is kept between draws: so two copies of a virtual machine differ as soon
// as their kernels do. The first draw waits until the kernel has entropy.
core::RandomSource& SystemRandom();

}  // namespace mortise::host
