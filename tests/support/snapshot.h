// Stands in for a virtual machine's snapshot that is resumed more than once.
#pragma once

#include <functional>

#include "tests/support/bytes.h"

namespace mortise::test {

// Runs `work` in an exact copy of this process's memory, and gives its result. Unlike a forked
// child, the copy gets no sign that it is one: no fork handler runs, and no page is wiped. Only
// the kernel's random numbers differ. The process must have one thread.
Bytes InResumedSnapshot(const std::function<Bytes()>& work);

}  // namespace mortise::test
