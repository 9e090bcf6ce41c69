// One process of bench/pkcs11/run. Key N has the label "key-N" and the id "id-N".
//
//   mortise-pkcs11-bench MODULE fill FIRST END   makes P-256 pairs on the token
//   mortise-pkcs11-bench MODULE label|id N       prints microseconds: to open and find, to find
//                                                again, and to sign
//   mortise-pkcs11-bench MODULE sign SECONDS USER  signs with key 0, for `tools/bench service`
#include <algorithm>
#include <chrono>
#include <vector>

#include "bench/pkcs11/hosted_module.h"
#include "bench/service/timing.h"

namespace mortise::bench {
namespace {

template <class Work>
double MedianMicroseconds(std::size_t runs, Work work) {
  std::vector<double> times;
  while (times.size() < runs) {
    const Clock::time_point start = Clock::now();
    work();
    times.push_back(MicrosecondsSince(start));
  }
  std::sort(times.begin(), times.end());
  return times[runs / 2];
}

void Fill(const HostedModule& module, int first, int end) {
  module.Initialize();
  const CK_SESSION_HANDLE session = module.LogIn();
  CK_MECHANISM mechanism{CKM_EC_KEY_PAIR_GEN, nullptr, 0};
  CK_BYTE p256[] = {0x06, 0x08, 0x2a, 0x86, 0x48, 0xce, 0x3d, 0x03, 0x01, 0x07};
  CK_BBOOL yes = CK_TRUE;
  for (int i = first; i < end; ++i) {
    std::string label = "key-" + std::to_string(i), id = "id-" + std::to_string(i);
    // The public half takes the first four, and the private half the last four.
    CK_ATTRIBUTE attributes[] = {{CKA_EC_PARAMS, p256, sizeof p256},
                                 {CKA_TOKEN, &yes, sizeof yes},
                                 {CKA_LABEL, label.data(), label.size()},
                                 {CKA_ID, id.data(), id.size()},
                                 {CKA_SIGN, &yes, sizeof yes}};
    CK_OBJECT_HANDLE public_key = 0, private_key = 0;
    ExpectOk(module.p11->C_GenerateKeyPair(session, &mechanism, attributes, 4, attributes + 1, 4,
                                           &public_key, &private_key),
             "C_GenerateKeyPair");
  }
}

void TimeFinding(const char* path, bool by_label, const std::string& number) {
  const Clock::time_point start = Clock::now();
  const HostedModule module(path);
  module.Initialize();
  const CK_SESSION_HANDLE session = module.LogIn();
  const auto find = [&] {
    return module.FindPrivateKey(session, by_label ? CKA_LABEL : CKA_ID,
                                 (by_label ? "key-" : "id-") + number);
  };
  const CK_OBJECT_HANDLE key = find();
  const double first = MicrosecondsSince(start);
  const double again = MedianMicroseconds(first < 100'000 ? 101 : 1, find);
  const double sign = MedianMicroseconds(101, [&] { module.Sign(session, key); });
  std::printf("%.0f %.0f %.0f\n", first, again, sign);
}

int TimeSigning(const char* path, double seconds, uid_t user) {
  const HostedModule module(path);
  if (!BecomeUser(user)) return 1;
  module.Initialize();
  const CK_SESSION_HANDLE session = module.LogIn();
  const CK_OBJECT_HANDLE key = module.FindPrivateKey(session, CKA_LABEL, "key-0");
  Waits waits;
  waits.Time(seconds, [&] {
    module.Sign(session, key);
    return true;
  });
  waits.Print();
  return 0;
}

}  // namespace
}  // namespace mortise::bench

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv, argv + argc);
  if (argc == 5 && words[2] == "fill") {
    mortise::bench::Fill(mortise::bench::HostedModule(argv[1]), std::stoi(words[3]),
                         std::stoi(words[4]));
  } else if (argc == 4 && (words[2] == "label" || words[2] == "id")) {
    mortise::bench::TimeFinding(argv[1], words[2] == "label", words[3]);
  } else if (argc == 5 && words[2] == "sign") {
    return mortise::bench::TimeSigning(argv[1], std::stod(words[3]), std::stoi(words[4]));
  } else {
    std::fputs(
        "usage: mortise-pkcs11-bench MODULE fill FIRST END | label N | id N | sign SECONDS USER\n",
        stderr);
    return 2;
  }
}
