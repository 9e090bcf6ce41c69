#include "keystore/base/secure_memory.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdint>
#include <deque>
#include <fstream>
#include <set>
#include <string>

namespace mortise::keystore {
namespace {

// The VmFlags line of the mapping that holds `block`.
std::string MappingFlags(const void* block) {
  const auto address = reinterpret_cast<std::uintptr_t>(block);
  std::ifstream maps("/proc/self/smaps");
  bool inside = false;
  for (std::string line; std::getline(maps, line);) {
    if (inside && line.rfind("VmFlags:", 0) == 0) return line;
    if (const std::size_t dash = line.find('-'); dash < line.find(' ')) {
      inside = std::stoull(line, nullptr, 16) <= address &&
               address < std::stoull(line.substr(dash + 1), nullptr, 16);
    }
  }
  return "";
}

TEST(SecureMemoryTest, IsLeftOutOfCoreDumps) {
  for (const std::size_t size : {32, 100'000}) {
    const SecretBytes secret(size);
    const std::string flags = MappingFlags(secret.data());
    if (flags.empty()) GTEST_SKIP() << "this system shows no VmFlags";
    EXPECT_THAT(flags, testing::HasSubstr(" dd"));
  }
}

TEST(SecureMemoryTest, AReusedBlockComesBackWiped) {
  const void* first = SecretBytes(200, 0xa5).data();
  auto* again = static_cast<core::Byte*>(SecureAllocate(200));
  EXPECT_EQ(again, first);
  EXPECT_THAT(std::vector(again, again + 200), testing::Each(0));
  SecureFree(again, 200);
}

TEST(SecureMemoryTest, BlocksAreAlignedApartAndCounted) {
  const std::size_t before = GetSecureMemoryUsage().used_bytes;
  {
    std::vector<SecretBytes> blocks;
    std::size_t total = 0;
    for (std::size_t size = 1; size < 40'000; size += size < 300 ? 1 : 1984) {
      const auto address = reinterpret_cast<std::uintptr_t>(
          blocks.emplace_back(size, static_cast<core::Byte>(size)).data());
      EXPECT_EQ(address % (size % 64 == 0 ? 64 : 16), 0U) << size;
      total += size;
    }
    for (const SecretBytes& block : blocks) {
      ASSERT_TRUE(block == SecretBytes(block.size(), static_cast<core::Byte>(block.size())));
    }
    EXPECT_EQ(GetSecureMemoryUsage().used_bytes, before + total);
  }
  EXPECT_EQ(GetSecureMemoryUsage().used_bytes, before);
}

TEST(SecureMemoryTest, SmallBlocksSharePages) {
  const std::vector<SecretBytes> keys(1000, SecretBytes(32));
  std::set<std::uintptr_t> pages;
  for (const SecretBytes& key : keys)
    pages.insert(reinterpret_cast<std::uintptr_t>(key.data()) / 4096);
  EXPECT_LE(pages.size(), 20U);
}

// Runs `check` in a new process that may lock 16 pages.
template <class Check>
void ExpectUnderLockLimit(Check check) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&] {
    const rlim_t bytes = rlim_t{16} * getpagesize();
    const rlimit limit{bytes, bytes};
    // Root may lock regardless.
    if (setrlimit(RLIMIT_MEMLOCK, &limit) != 0 || (getuid() == 0 && setuid(65534) != 0)) _exit(2);
    _exit(check(static_cast<std::size_t>(bytes)) ? 0 : 1);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

class SecureMemoryDeathTest : public testing::Test {
  void SetUp() override {
    if (mlock(nullptr, 1) == 0) GTEST_SKIP() << "a sanitizer ignores mlock";
  }
};

TEST_F(SecureMemoryDeathTest, SmallSecretsAreEvictedToMakeRoomForALargeOne) {
  ExpectUnderLockLimit([](std::size_t limit) {
    std::deque<SecretBytes> cache;
    const SecureMemoryEvictor evictor([&] {
      if (cache.empty()) return false;
      cache.pop_front();
      return true;
    });
    for (std::size_t i = 0; i < limit / 50; ++i) cache.push_back(SecretBytes(1 + i % 700));
    const std::size_t cached = cache.size();
    const SecretBytes large(limit / 2);
    const SecureMemoryUsage usage = GetSecureMemoryUsage();
    return cached > limit / 700 && cache.size() < cached && IsLockedInMemory(large.data()) &&
           usage.overflows_total == 0 && usage.locked_bytes <= limit;
  });
}

TEST_F(SecureMemoryDeathTest, WithNothingToEvictABlockOverflowsAndSaysSo) {
  ExpectUnderLockLimit([](std::size_t limit) {
    static int told = 0;
    SetShortageListener([](Shortage what) { told += what == Shortage::kBlockNotLocked ? 1 : 0; });
    const SecretBytes held(limit);
    {
      const SecretBytes more(32, 1);
      if (IsLockedInMemory(more.data()) || GetSecureMemoryUsage().unlocked_bytes == 0) return false;
    }
    const SecureMemoryUsage usage = GetSecureMemoryUsage();
    return told == 1 && usage.overflows_total == 1 && usage.unlocked_bytes == 0;
  });
}

}  // namespace
}  // namespace mortise::keystore
