#include "server/base/notices.h"

#include <systemd/sd-daemon.h>

#include <utility>

#include "server/base/outbox.h"

namespace mortise::server {
namespace {

Outbox& NoticeOutbox() {
  constexpr std::size_t kMaxWaitingBytes = 16 << 10;
  static auto* const outbox =
      new Outbox(kMaxWaitingBytes, [](const std::string& state, std::uint64_t /*missed*/) {
        return sd_notify(0, state.c_str()) >= 0;
      });
  return *outbox;
}

}  // namespace

void Notify(std::string state) { NoticeOutbox().Post(std::move(state)); }

void FlushNotices() {
  constexpr std::chrono::seconds kPatience{1};
  NoticeOutbox().Flush(kPatience, kPatience);
}

}  // namespace mortise::server
