// A host that forks, threads, unloads and exits, for tests/e2e/use_pkcs11/test_pkcs11_life.py.
//
// usage: pkcs11_host MODULE SCENARIO, with a P-256 key named "device" in the daemon.
#include <sys/wait.h>

#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <thread>
#include <vector>

#include "bench/pkcs11/hosted_module.h"

namespace {

using mortise::bench::ExpectOk;
using mortise::bench::HostedModule;

const char* module_path;

void Expect(bool holds, const char* what) { ExpectOk(holds ? CKR_OK : CKR_GENERAL_ERROR, what); }

long CountIn(const char* folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}
long Descriptors() { return CountIn("/proc/self/fd"); }

void LogInAndSign(const HostedModule& module, int times) {
  const CK_SESSION_HANDLE session = module.LogIn();
  const CK_OBJECT_HANDLE key = module.FindPrivateKey(session, CKA_LABEL, "device");
  for (int i = 0; i < times; ++i) module.Sign(session, key);
}

template <class Work>
void Spawn(Work work) {
  const pid_t child = fork();
  Expect(child >= 0, "fork");
  if (child != 0) return;
  alarm(50);  // A deadlock must not outlive the test.
  work();
  _exit(0);
}

void AwaitChildren() {
  for (int status = 0; wait(&status) > 0;) Expect(status == 0, "a child");
}

// More threads than the module has connections, so that some wait for one as the fork comes.
void ForkWhileSigning() {
  const long descriptors = Descriptors();
  const HostedModule module(module_path);
  module.Initialize();
  const CK_SESSION_HANDLE session = module.LogIn();
  const CK_OBJECT_HANDLE key = module.FindPrivateKey(session, CKA_LABEL, "device");
  std::atomic<bool> stop = false;
  std::atomic<int> started = 0;
  std::vector<std::thread> signers;
  signers.reserve(20);
  for (int i = 0; i < 20; ++i) {
    signers.emplace_back([&, own = i == 0 ? session : module.LogIn()] {
      module.Sign(own, key);
      for (++started; !stop;) module.Sign(own, key);
    });
  }
  while (started < 20) std::this_thread::yield();
  for (int i = 0; i < 20; ++i) {
    Spawn([&] {
      Expect(Descriptors() == descriptors, "closing the parent's connections");
      if (i % 2 == 0)
        return module.Sign(session, key);  // As a host that does not initialise again.
      module.Initialize();
      LogInAndSign(module, 1);
      ExpectOk(module.p11->C_Finalize(nullptr), "C_Finalize");
    });
  }
  stop = true;
  for (std::thread& signer : signers) signer.join();
  AwaitChildren();
  module.Sign(session, key);
}

void LoadAndUnload() {
  const long descriptors = Descriptors();
  for (int i = 0; i < 200; ++i) {
    const HostedModule module(module_path);
    module.Initialize();
    LogInAndSign(module, 1);
    Expect(CountIn("/proc/self/task") == 1, "starting no thread");
    if (i % 2 == 0) ExpectOk(module.p11->C_Finalize(nullptr), "C_Finalize");
    dlclose(module.library);
    Expect(dlopen(module_path, RTLD_NOW | RTLD_NOLOAD) == nullptr, "really unloading");
    Expect(Descriptors() == descriptors, "leaving no descriptor");
  }
  Spawn([] {});  // Its fork handlers must have gone with it.
  AwaitChildren();
}

// The handler is older than the module, and so runs after any that the module has.
void FinalizeAtExit() {
  static const HostedModule* module;
  std::atexit([] {
    LogInAndSign(*module, 1);
    ExpectOk(module->p11->C_Finalize(nullptr), "C_Finalize");
  });
  static const HostedModule loaded(module_path);
  module = &loaded;
  module->Initialize();
  LogInAndSign(*module, 1);
}

// None logs out or finalises.
void RunClients(int waves, int at_once, int signatures) {
  for (int wave = 0; wave < waves; ++wave) {
    for (int i = 0; i < at_once; ++i) {
      Spawn([&] {
        const HostedModule module(module_path);
        module.Initialize();
        LogInAndSign(module, signatures);
      });
    }
    AwaitChildren();
  }
}

// As a daemon does when it starts, behind the module's back.
void CloseEveryDescriptor() {
  const HostedModule module(module_path);
  module.Initialize();
  LogInAndSign(module, 1);
  closefrom(3);
  int ends[2];
  Expect(pipe(ends) == 0, "pipe");
  LogInAndSign(module, 1);
  ExpectOk(module.p11->C_Finalize(nullptr), "C_Finalize");
  char got = 0;
  Expect(write(ends[1], "x", 1) == 1 && read(ends[0], &got, 1) == 1 && got == 'x',
         "the host's pipe");
}

}  // namespace

int main(int argc, char** argv) {
  Expect(argc == 3, "reading the arguments");
  module_path = argv[1];
  const std::pair<std::string, void (*)()> scenarios[] = {
      {"fork", ForkWhileSigning},
      {"unload", LoadAndUnload},
      {"atexit", FinalizeAtExit},
      {"close", CloseEveryDescriptor},
      {"parallel", [] { RunClients(1, 32, 20); }},
      {"abandon", [] { RunClients(125, 4, 1); }}};
  for (const auto& [name, run] : scenarios) {
    if (name != argv[2]) continue;
    run();
    return 0;
  }
  return 2;
}
