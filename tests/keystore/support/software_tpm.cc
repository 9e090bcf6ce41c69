#include "tests/keystore/support/software_tpm.h"

#include <gtest/gtest.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <utility>
#include <vector>

#include "common/descriptor.h"
#include "keystore/base/bytes.h"

namespace mortise::test {
namespace {

using namespace std::string_literals;

int TpmSocket(const std::string& path, int (*attach)(int, const sockaddr*, socklen_t)) {
  sockaddr_un address{AF_UNIX, {}};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  const int number = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (attach(number, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) {
    return number;
  }
  close(number);
  return -1;
}

// Both sides write a message in one piece.
std::string ReceiveTpmMessage(int connection) {
  std::string bytes(4096, '\0');
  const ssize_t size = recv(connection, bytes.data(), bytes.size(), 0);
  bytes.resize(size > 0 ? size : 0);
  return bytes;
}

std::string AskTpm(const std::string& path, const std::string& request) {
  const common::Descriptor connection(TpmSocket(path, connect));
  send(connection.number(), request.data(), request.size(), MSG_NOSIGNAL);
  return ReceiveTpmMessage(connection.number());
}

}  // namespace

SoftwareTpm::SoftwareTpm(const std::string& folder, std::function<void()> lose_power,
                         std::function<bool()> has_no_power)
    : path_(folder + "/tpm"),
      relay_path_(folder + "/relay"),
      lose_power_(std::move(lose_power)),
      has_no_power_(std::move(has_no_power)) {
  setenv("TSS2_LOG", "all+none", /*replace=*/0);
  std::signal(SIGPIPE, SIG_IGN);
  std::vector<std::string> words = {"swtpm", "socket", "--tpm2", "--tpmstate", "dir=" + folder};
  words.insert(words.end(), {"--server", "type=unixio,path=" + path_, "--ctrl",
                             "type=unixio,path=" + path_ + ".ctrl"});
  words.insert(words.end(), {"--log", "file=" + folder + "/tpm.log"});
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  if (posix_spawnp(&process_, "swtpm", nullptr, nullptr, arguments.data(), environ) != 0) {
    ADD_FAILURE() << "cannot run swtpm";
    process_ = 0;
    return;
  }
  for (int i = 0; i < 6000 && AskTpm(path_ + ".ctrl", "\0\0\0\1"s).empty(); ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  Reboot();
  std::filesystem::create_symlink(path_ + ".ctrl", relay_path_ + ".ctrl");
  listener_ = TpmSocket(relay_path_, bind);
  EXPECT_EQ(listen(listener_, 16), 0);
  relay_ = std::thread(&SoftwareTpm::Relay, this);
}

SoftwareTpm::~SoftwareTpm() {
  if (process_ == 0) return;
  shutdown(listener_, SHUT_RDWR);
  relay_.join();
  close(listener_);
  kill(process_, SIGKILL);
  waitpid(process_, nullptr, 0);
}

void SoftwareTpm::Reboot() {
  countdown_ = -1;
  refused_ = false;
  worn_from_ = INT32_MAX;
  torn_at_ = -1;
  // swtpm's CMD_INIT, and then TPM2_Startup(TPM_SU_CLEAR).
  EXPECT_EQ(AskTpm(path_ + ".ctrl", "\0\0\0\2\0\0\0\0"s), "\0\0\0\0"s);
  EXPECT_EQ(AskTpm(path_, "\x80\1\0\0\0\x0c\0\0\1\x44\0\0"s), "\x80\1\0\0\0\x0a\0\0\0\0"s);
}

// TPM2_NV_UndefineSpace, by the owner, with an empty password.
void SoftwareTpm::RemoveIndex(std::uint32_t index) {
  std::string command = "\x80\2\0\0\0\x1f\0\0\1\x22\x40\0\0\1"s;
  for (const int shift : {24, 16, 8, 0}) command += static_cast<char>(index >> shift);
  command += "\0\0\0\x09\x40\0\0\x09\0\0\0\0\0"s;
  EXPECT_EQ(AskTpm(path_, command).substr(6, 4), "\0\0\0\0"s);
}

bool SoftwareTpm::Step() {
  if (has_no_power_()) return false;
  if (countdown_ == 0) {
    if (!refused_.exchange(true)) lose_power_();
    return false;
  }
  if (countdown_ > 0) --countdown_;
  ++steps_;
  return true;
}

void SoftwareTpm::Relay() {
  const std::string failure = "\x80\1\0\0\0\x0a\0\0\1\1"s;  // TPM_RC_FAILURE
  while (true) {
    const common::Descriptor client(accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC));
    if (!client.valid()) return;
    const std::string command = ReceiveTpmMessage(client.number());
    if (command.size() < 10) continue;
    const bool is_write = command.substr(6, 4) == "\0\0\1\x37"s;  // TPM2_NV_Write
    std::string response = failure;
    if (is_write && writes_ == torn_at_ && countdown_ != 0) {
      RemoveIndex(core::LoadBigEndian<std::uint32_t>(core::AsBytes(command).data() + 14));
      countdown_ = 0;
    }
    if (!(is_write && writes_ >= worn_from_) && Step()) {
      writes_ += is_write ? 1 : 0;
      std::string answer = AskTpm(path_, command);
      if (Step()) response = std::move(answer);
    }
    send(client.number(), response.data(), response.size(), MSG_NOSIGNAL);
  }
}

}  // namespace mortise::test
