#include "keystore/custody/passphrase.h"

#include <argon2.h>

#include <mutex>

#include "core/ct/choice.h"
#include "core/ct/wipe_stack.h"
#include "core/host/system_random.h"
#include "keystore/base/reasons.h"

namespace mortise::keystore {
namespace {

constexpr std::size_t kMinPassphraseBytes = 8;
constexpr std::size_t kMaxPassphraseBytes = 1024;

// RFC 9106's choice for machines that are short of memory.
constexpr std::uint32_t kArgonMemoryKib = 64 << 10;
constexpr std::uint32_t kArgonPasses = 3;
constexpr std::uint32_t kArgonParallelism = 4;
constexpr std::size_t kArgonSaltBytes = 16;
// The costs are read before they can be authenticated, so an altered file could ask for any cost.
constexpr std::uint32_t kArgonMaxFactor = 4;

bool HasZeroByte(core::ByteView bytes) {
  core::Choice found = core::Choice::FromBit(0U);
  for (const core::Byte byte : bytes) found = found | core::Choice::IsZero(byte);
  return found.Declassify();  // Such a passphrase is refused.
}

}  // namespace

// One byte past the limit is enough to be refused, and the rest would only take locked memory.
Passphrase::Passphrase(std::string_view text)
    : text_(ToSecretBytes(core::AsBytes(text.substr(0, kMaxPassphraseBytes + 1)))) {}

absl::Status Passphrase::Choose(stored::Argon2id& parameters) const {
  if (text_.size() < kMinPassphraseBytes || text_.size() > kMaxPassphraseBytes) {
    return Error(reason::kBadPassphrase, "a passphrase must have ", kMinPassphraseBytes, " to ",
                 kMaxPassphraseBytes, " bytes; of a file, only the first line counts");
  }
  if (HasZeroByte(text_)) {
    return Error(
        reason::kBadPassphrase,
        "the passphrase is UTF-16 or not text, and could never be typed: save it as UTF-8");
  }
  parameters.mutable_salt()->resize(kArgonSaltBytes);
  host::SystemRandom().Fill(core::AsMutableBytes(*parameters.mutable_salt()));
  parameters.set_memory_kib(kArgonMemoryKib);
  parameters.set_passes(kArgonPasses);
  parameters.set_parallelism(kArgonParallelism);
  return absl::OkStatus();
}

absl::StatusOr<SecretBytes> Passphrase::Stretch(const stored::Argon2id& parameters) const {
  const auto damaged = [] {
    return Error(reason::kDamagedRecord, "the stored cost of the passphrase is out of range");
  };
  if (parameters.memory_kib() > kArgonMaxFactor * kArgonMemoryKib ||
      parameters.passes() > kArgonMaxFactor * kArgonPasses) {
    return damaged();
  }
  SecretBytes stretched(32);
  SecretBytes text = text_;
  std::string salt = parameters.salt();
  argon2_context context{};
  context.out = stretched.data();
  context.outlen = static_cast<std::uint32_t>(stretched.size());
  context.pwd = text.data();
  context.pwdlen = static_cast<std::uint32_t>(text.size());
  context.salt = core::AsMutableBytes(salt).data();
  context.saltlen = static_cast<std::uint32_t>(salt.size());
  context.t_cost = parameters.passes();
  context.m_cost = parameters.memory_kib();
  context.lanes = parameters.parallelism();
  context.threads = 1;
  context.version = ARGON2_VERSION_13;

  static std::mutex one_at_a_time;
  const std::lock_guard lock(one_at_a_time);
  int outcome = ARGON2_OK;
  // The library wipes its heap, but not its stack.
  core::RunThenWipeStack<32 << 10>([&] { outcome = argon2id_ctx(&context); });
  if (outcome == ARGON2_OK) return stretched;
  if (outcome != ARGON2_MEMORY_ALLOCATION_ERROR) return damaged();
  return Error(reason::kLimitExceeded, "a passphrase needs ", parameters.memory_kib() >> 10,
               " MiB of free memory");
}

}  // namespace mortise::keystore
