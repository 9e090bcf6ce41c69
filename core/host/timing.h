// The processor's mode in which the time of an instruction does not depend on its data: PSTATE.DIT,
// on ARM64 with FEAT_DIT. No other processor lets a program choose, so there these do nothing.
//
// The mode belongs to a thread. Linux copies it to a new thread or a forked child, keeps it through
// a signal's handler, and clears it at exec.
#pragma once

namespace mortise::host {

// For the calling thread, and those that it starts from here on.
void EnableDataIndependentTiming();

// For code that runs on a thread of another program: it leaves the mode as it found it.
class DataIndependentTiming {
 public:
  DataIndependentTiming();
  DataIndependentTiming(const DataIndependentTiming&) = delete;
  DataIndependentTiming& operator=(const DataIndependentTiming&) = delete;
  ~DataIndependentTiming();

 private:
  const bool switched_on_;
};

}  // namespace mortise::host
