#include "server/transport/front_door.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/timerfd.h>

#include <algorithm>
#include <array>
#include <vector>

#include "server/base/log.h"

namespace mortise::server {
namespace {

// What one connection may bring in a turn. The first bounds how long a caller can hold up the light
// ones before it is found to be heavy.
constexpr std::size_t kLightReadSize = 16 << 10;
constexpr std::size_t kHeavyReadSize = 128 << 10;
// More than this would fill no more vector lanes.
constexpr std::size_t kFullTurn = 64;

std::size_t LobbyPlaces(const Limits& limits) {
  return std::clamp<std::size_t>(limits.connections / 4, 8, 256);
}

bool WatchForInput(const Descriptor& epoll, Descriptor& source) {
  epoll_event event{EPOLLIN, {&source}};
  return epoll_ctl(epoll.number(), EPOLL_CTL_ADD, source.number(), &event) == 0;
}

// Of an eventfd or a timerfd.
void ClearCount(const Descriptor& source) {
  eventfd_t count = 0;
  eventfd_read(source.number(), &count);
}

}  // namespace

// Callers together hold up to 3/2 of the limit, and the lobby a quarter.
Limits FitToOpenFiles(Limits limits, std::size_t listeners) {
  constexpr rlim_t kOtherFiles = 192;
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  const rlim_t fitting = (std::max(files.rlim_cur, kOtherFiles + 16) - kOtherFiles) / listeners / 2;
  if (limits.connections <= fitting) return limits;
  Log(LogLevel::kWarning, "the limit of ", files.rlim_cur,
      " open files lowers limits.connections to ", fitting);
  limits.connections = fitting;
  return limits;
}

FrontDoor::FrontDoor(Dispatcher& dispatcher, const Published<TlsMaterial>* tls,
                     ProtocolChooser choose_protocol, const Limits& limits)
    : standard_services_(dispatcher.router()),
      site_{dispatcher,
            standard_services_,
            tls,
            std::move(choose_protocol),
            limits.calls_per_connection,
            Lobby(LobbyPlaces(limits)),
            Lobby(LobbyPlaces(limits))},
      timer_(timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC)) {}

absl::StatusOr<std::unique_ptr<FrontDoor>> FrontDoor::Start(Dispatcher& dispatcher,
                                                            const Published<TlsMaterial>* tls,
                                                            ProtocolChooser choose_protocol,
                                                            const Limits& limits,
                                                            std::size_t processors) {
  std::unique_ptr<FrontDoor> door(
      new FrontDoor(dispatcher, tls, std::move(choose_protocol), limits));
  while (door->loops_.size() <= processors) {
    Loop& loop = door->loops_.emplace_back();
    loop.epoll = Descriptor(epoll_create1(EPOLL_CLOEXEC));
    loop.wake_up = Descriptor(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC));
    if (!WatchForInput(loop.epoll, loop.wake_up)) return SystemError("cannot make an event loop");
  }
  const itimerspec each_second{{1, 0}, {1, 0}};
  if (timerfd_settime(door->timer_.number(), 0, &each_second, nullptr) != 0 ||
      !WatchForInput(door->loops_[0].epoll, door->timer_)) {
    return SystemError("cannot make a timer");
  }
  for (Loop& loop : door->loops_) {
    loop.thread = std::thread(&FrontDoor::Serve, door.get(), std::ref(loop),
                              /*heavy=*/&loop != &door->loops_[0]);
  }
  return door;
}

FrontDoor::~FrontDoor() {
  stopping_ = true;
  for (Loop& loop : loops_) {
    eventfd_write(loop.wake_up.number(), 1);
    if (loop.thread.joinable()) loop.thread.join();
  }
  for (const auto& [address, connection] : connections_) connection->Close();
}

bool FrontDoor::TakePulse() {
  const auto has_woken = [](const Loop& loop) { return loop.has_woken.load(); };
  if (!std::all_of(loops_.begin(), loops_.end(), has_woken)) return false;
  for (Loop& loop : loops_) {
    loop.has_woken = false;
    eventfd_write(loop.wake_up.number(), 1);
  }
  return true;
}

void FrontDoor::ServeLocal(Descriptor connection) {
  absl::StatusOr<Principal> principal = PrincipalOfPeer(connection.number());
  if (!principal.ok()) return WarnSparingly(MessageOf(principal.status()));
  Add(std::make_shared<Connection>(site_, std::move(connection),
                                   std::make_shared<const Principal>(*std::move(principal))));
}

void FrontDoor::ServeRemote(Descriptor connection) {
  Add(std::make_shared<Connection>(site_, std::move(connection), nullptr));
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): a loop may remove it before Place returns.
void FrontDoor::Add(std::shared_ptr<Connection> connection) {
  {
    const std::lock_guard lock(mutex_);
    connections_.emplace(connection.get(), connection);
  }
  Place(*connection, connection->IsHeavy(Clock::now()));
}

// The next loop takes the connection's lock before it can remove it, so MoveTo ends safely.
void FrontDoor::Place(Connection& connection, bool heavy) {
  const std::size_t index = heavy ? 1 + heavy_moves_++ % (loops_.size() - 1) : 0;
  connection.MoveTo(loops_[index].epoll.number());
}

void FrontDoor::Remove(Connection& connection) {
  connection.Close();
  const std::lock_guard lock(mutex_);
  connections_.erase(&connection);
}

void FrontDoor::Serve(Loop& loop, bool heavy) {
  SetThreadRole(heavy ? ThreadRole::kHeavyWork : ThreadRole::kLightCalls);
  const std::size_t room_size = heavy ? kHeavyReadSize : kLightReadSize;
  const std::unique_ptr<core::Byte[]> room(new core::Byte[room_size]);
  std::array<epoll_event, kFullTurn> events;
  std::vector<Connection*> in_turn;
  Dispatcher::Turn turn(site_.dispatcher);

  const auto end_turn = [&] {
    turn.Run();
    for (Connection* connection : in_turn) {
      if (!connection->EndTurn()) Remove(*connection);
    }
    in_turn.clear();
  };

  while (!stopping_) {
    // No timeout: arming one would cost each call about as much as decoding it.
    const int count = epoll_wait(loop.epoll.number(), events.data(), events.size(), -1);
    Clock::time_point now = Clock::now();
    for (int i = 0; i < count; ++i) {
      void* const source = events[i].data.ptr;
      if (source == &loop.wake_up) {
        ClearCount(loop.wake_up);
        loop.has_woken = true;
      } else if (source == &timer_) {
        ClearCount(timer_);
        site_.unix_lobby.EndOverdue();
        site_.tls_lobby.EndOverdue();
      } else if (auto& connection = *static_cast<Connection*>(source);
                 connection.IsHeavy(now) != heavy) {
        Place(connection, !heavy);
      } else {
        connection.Receive(turn, {room.get(), room_size},
                           (events[i].events & (EPOLLHUP | EPOLLERR)) != 0);
        const Clock::time_point began = std::exchange(now, Clock::now());
        connection.account().AddWork(began, now);
        in_turn.push_back(&connection);
        if (turn.size() >= kFullTurn) {
          end_turn();
          now = Clock::now();
        }
      }
    }
    end_turn();
  }
}

}  // namespace mortise::server
