#include <gtest/gtest.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <unistd.h>

#include <algorithm>

#include "server/base/system.h"
#include "tests/support/bytes.h"

namespace mortise::server {
namespace {

// What a TLS handshake draws: its random, and an ephemeral key.
test::Bytes DrawForHandshake() {
  test::Bytes drawn(64);
  std::size_t size = 32;
  RAND_bytes(drawn.data(), 32);
  EVP_PKEY* key = EVP_PKEY_Q_keygen(nullptr, nullptr, "X25519");
  if (key != nullptr) EVP_PKEY_get_raw_private_key(key, &drawn[32], &size);
  EVP_PKEY_free(key);
  return drawn;
}

// OpenSSL's own generator would notice a copy by its process id, which a snapshot keeps. So this
// checks that the draws never come from that generator, here replaced by one that cannot start.
TEST(OpenSslRandomDeathTest, TheDaemonUsesNoGeneratorOfOpenSsl) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto draws_differ = [](bool prepared) {
    if (RAND_set_DRBG_type(nullptr, "none such", nullptr, nullptr, nullptr) != 1) _exit(2);
    if (prepared && !PrepareProcess().ok()) _exit(2);
    const test::Bytes one = DrawForHandshake(), other = DrawForHandshake();
    const bool differ = !std::equal(one.begin(), one.begin() + 32, other.begin()) &&
                        !std::equal(one.begin() + 32, one.end(), other.begin() + 32);
    _exit(differ ? 0 : 1);
  };
  EXPECT_EXIT(draws_differ(false), testing::ExitedWithCode(1), "");
  EXPECT_EXIT(draws_differ(true), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace mortise::server
