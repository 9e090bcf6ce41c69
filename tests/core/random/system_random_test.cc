#include "core/host/system_random.h"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <set>
#include <thread>

#include "tests/support/bytes.h"
#include "tests/support/snapshot.h"

namespace mortise::test {
namespace {

Bytes Draw(std::size_t size) {
  Bytes bytes(size);
  host::SystemRandom().Fill(bytes);
  return bytes;
}

TEST(SystemRandomTest, NeverRepeats) {
  std::set<Bytes> seen = {Bytes(12)};
  for (int i = 0; i < 12000; ++i) ASSERT_TRUE(seen.insert(Draw(12)).second) << i;
}

TEST(SystemRandomTest, FillsALongRequestEvenly) {
  std::size_t counts[256] = {};
  for (const core::Byte byte : Draw(256 * 1024)) ++counts[byte];
  // Ten standard deviations either way.
  EXPECT_GT(*std::min_element(counts, counts + 256), 704U);
  EXPECT_LT(*std::max_element(counts, counts + 256), 1344U);
}

TEST(SystemRandomTest, TwoResumesOfOneSnapshotDiffer) {
  // The control: a generator whose state is in memory does repeat.
  SeededRandom in_memory;
  const auto next = [&] { return in_memory.Next(32); };
  ASSERT_EQ(InResumedSnapshot(next), InResumedSnapshot(next));

  for (const std::size_t size : {12, 32, 4096}) {
    Draw(size);
    const auto draw = [size] { return Draw(size); };
    EXPECT_NE(InResumedSnapshot(draw), InResumedSnapshot(draw)) << size;
  }
}

TEST(SystemRandomTest, ChildDoesNotRepeatItsParent) {
  Draw(1);
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  const pid_t child = fork();
  ASSERT_GE(child, 0);
  const Bytes drawn = Draw(32);
  if (child == 0) _exit(write(ends[1], drawn.data(), 32) == 32 ? 0 : 1);
  close(ends[1]);
  Bytes theirs(32);
  EXPECT_EQ(read(ends[0], theirs.data(), 32), 32);
  close(ends[0]);
  waitpid(child, nullptr, 0);
  EXPECT_NE(theirs, drawn);
  EXPECT_NE(theirs, Bytes(32));
}

TEST(SystemRandomTest, ThreadsDifferAndMayDrawWhileTheyEnd) {
  struct DrawsLast {
    ~DrawsLast() { *out = Draw(32); }
    Bytes* out;
  };
  Bytes drawn[8];
  std::vector<std::thread> threads;
  for (int i = 0; i < 8; i += 2) {
    threads.emplace_back([&drawn, i] {
      thread_local const DrawsLast last{&drawn[i + 1]};
      drawn[i] = Draw(32);
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(std::set<Bytes>(drawn, drawn + 8).size(), 8U);
}

}  // namespace
}  // namespace mortise::test
