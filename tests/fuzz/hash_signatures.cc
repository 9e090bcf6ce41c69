// Keys and signatures of LMS and HSS. An input is the key's length, the key, and the signature.
#include "core/scheme/lms.h"
#include "tests/fuzz/targets.h"
#include "tests/support/lms_signer.h"

namespace mortise::test {
namespace {

constexpr char kFirmware[] = "firmware";

std::vector<std::string> LmsSeeds() {
  static const std::vector<std::string> seeds = [] {
    std::vector<std::string> made;
    for (const LmsSample& sample :
         {SignWithLms({0, 0, 2}, kFirmware), SignWithLms({3, 4, 1}, kFirmware),
          SignWithHss({{1, 0, 2}}, kFirmware), SignWithHss({{1, 0, 2}, {2, 1, 2}}, kFirmware)}) {
      made.push_back(static_cast<char>(sample.key.size()) + sample.key + sample.signature);
    }
    return made;
  }();
  return seeds;
}

bool FuzzLms(std::string_view input) {
  namespace lms = core::lms;
  const std::string key = Take(input, TakeByte(input));
  const core::ByteView signature = core::AsBytes(input);
  bool parsed = false;
  for (const lms::Scheme scheme : {lms::Scheme::kLms, lms::Scheme::kHss}) {
    const bool well_formed = lms::PrefixOf(scheme, core::AsBytes(key), signature).has_value();
    parsed |= well_formed;
    Insist(!well_formed || lms::CheckPublicKey(scheme, core::AsBytes(key)) == lms::KeyFault::kNone);
    if (!lms::Verify(scheme, core::AsBytes(key), core::AsBytes(kFirmware), signature)) continue;
    // A fuzzer can copy the root that a signature leads to into a key of its own. Under a seed's
    // root it forges nothing, and a signature has one encoding only.
    constexpr std::size_t kShortestRoot = 24;
    for (const std::string& seed : LmsSeeds()) {
      if (seed.find(key.substr(key.size() - kShortestRoot)) == std::string::npos) continue;
      Insist(seed.find(input.substr(lms::kCountBytes)) != std::string::npos);
    }
  }
  return parsed;
}

}  // namespace

const FuzzTarget kHashSignatures = {"hash-signatures", LmsSeeds, FuzzLms};

}  // namespace mortise::test
