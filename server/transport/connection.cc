#include "server/transport/connection.h"

#include <sys/epoll.h>

#include <algorithm>
#include <utility>

#include "core/ct/secret.h"
#include "server/base/log.h"

namespace mortise::server {
namespace {

constexpr std::chrono::seconds kHandshakePatience(10);
constexpr std::chrono::seconds kRefusedPatience(1);
// OpenSSL's state. Its buffers exist only while a record is on its way.
constexpr std::size_t kTlsBytes = 12 << 10;
// Even a refusal takes memory until it is read, so an overdrawn caller is read in small pieces.
constexpr std::size_t kOverdrawnReadSize = 1 << 10;

}  // namespace

Connection::Connection(Site& site, Descriptor descriptor,
                       std::shared_ptr<const Principal> principal)
    : site_(site),
      dispatcher_(site.dispatcher),
      is_tls_(principal == nullptr),
      local_principal_(std::move(principal)),
      tls_(site.tls),
      account_(dispatcher_.shares().strangers()),
      socket_(std::move(descriptor), is_tls_ ? tls_->Get() : nullptr) {
  if (is_tls_) {
    in_lobby_ = true;
    lobby().Enter(*this, kHandshakePatience);
  } else {
    Admit();
  }
}

// A certificate is checked again each minute, since it may have expired.
std::shared_ptr<const Peer> Connection::peer() {
  const std::lock_guard lock(peer_mutex_);
  const bool overdue = is_tls_ && Clock::now() - chain_checked_ > std::chrono::minutes(1);
  // A reload publishes certificates before rules, so if the edition held still, both are current.
  for (bool stale = !peer_ || overdue || peer_->edition != dispatcher_.edition(); stale;) {
    const std::uint64_t edition = dispatcher_.edition();
    chain_checked_ = Clock::now();
    peer_ = dispatcher_.Recognise(is_tls_ ? tls_->Get()->Identify(chain_) : local_principal_);
    stale = peer_->edition != edition;
  }
  return peer_;
}

void Connection::Admit() {
  account_ = peer()->account;
  place_ = Claim::Ask(*account_, kind());
  own_bytes_ = Claim::Force(*account_, Resource::kBytes,
                            is_tls_ ? kTlsBytes + chain_.MemoryBytes() : sizeof *this);
  if (!place_) Refuse(kind());
}

void Connection::RequireRoom(std::size_t bytes) {
  if (refusal_.ok() && !Claim::Ask(*account_, Resource::kBytes, bytes)) Refuse(Resource::kBytes);
}

void Connection::Refuse(Resource resource) {
  refusal_ = account_->Refusal(resource);
  WarnSparingly(Concat("refused a connection: ", refusal_.message()));
  place_ = {};
  in_lobby_ = true;
  lobby().Enter(*this, kRefusedPatience);
}

// A reload can turn a stranger into a named caller, and back.
void Connection::FollowAccount() {
  const std::shared_ptr<const Peer> current = peer();
  if (current->account == account_) return;
  account_ = current->account;
  if (place_) place_ = Claim::Force(*account_, kind());
  own_bytes_ = Claim::Force(*account_, Resource::kBytes, own_bytes_.amount());
}

bool Connection::IsHeavy(Clock::time_point now) const {
  return in_lobby_ || account_->IsHeavy(now);
}

void Connection::MoveTo(int epoll) {
  const std::lock_guard lock(mutex_);
  if (epoll_ >= 0) epoll_ctl(epoll_, EPOLL_CTL_DEL, socket_.number(), nullptr);
  if (epoll_ < 0) interest_ = EPOLLIN;
  epoll_ = epoll;
  epoll_event event{interest_, {this}};
  // Only a kernel that is out of memory refuses. The caller then finds the connection ended.
  if (epoll_ctl(epoll_, EPOLL_CTL_ADD, socket_.number(), &event) != 0) socket_.Shutdown();
}

void Connection::Receive(Dispatcher::Turn& turn, core::MutableBytes room, bool hung_up) {
  const std::lock_guard lock(mutex_);
  in_turn_ = true;
  has_spoken_.store(true, std::memory_order_relaxed);
  if (ended_) return;
  ended_ = socket_.handshaking() ? !FinishHandshake() : !ReadAndParse(turn, room, hung_up);
}

bool Connection::FinishHandshake() {
  if (!socket_.ContinueHandshake()) return false;
  if (socket_.handshaking()) return true;
  chain_ = socket_.client_chain();
  lobby().Leave(*this);
  in_lobby_ = false;
  Admit();
  return true;
}

bool Connection::WantsInput() const {
  return !protocol_ || !(protocol_->IsPaused() || (blocked_ && account_->IsOverdrawn()));
}

bool Connection::ReadAndParse(Dispatcher::Turn& turn, core::MutableBytes room, bool hung_up) {
  FollowAccount();
  if (protocol_ && protocol_->CanResume() && !protocol_->Receive(turn, {})) return false;
  if (!WantsInput()) return !hung_up;

  if (in_lobby_ || account_->IsOverdrawn()) room = room.first(kOverdrawnReadSize);
  const Socket::Progress size = socket_.Read(room);
  if (size.value_or(0) == 0) return size.has_value();
  const core::MutableBytes bytes = room.first(*size);
  if (!protocol_) protocol_ = site_.choose_protocol(*this, bytes[0]);
  const bool good = protocol_->Receive(turn, bytes);
  core::WipeBytes(bytes);
  return good;
}

bool Connection::EndTurn() {
  const std::lock_guard lock(mutex_);
  in_turn_ = false;
  blocked_ = false;
  Flush();
  return !ended_;
}

void Connection::Flush() {
  if (epoll_ < 0) return;
  if (!blocked_ && !WriteOutput() && !std::exchange(ended_, true)) socket_.Shutdown();
  UpdateInterest();
}

bool Connection::WriteOutput() {
  while (true) {
    if (output_.empty() && protocol_ && !protocol_->ProduceOutput()) ended_ = true;
    if (output_.empty()) return !ended_;
    const Socket::Progress progress = socket_.Write(output_);
    if (!progress) return false;
    blocked_ = *progress == 0;
    if (blocked_) return !ended_;

    auto unsent = output_.begin();
    for (std::size_t left = *progress; left > 0;) {
      const std::size_t count = std::min(left, unsent->rest().size());
      unsent->Advance(count);
      left -= count;
      if (unsent->rest().empty()) ++unsent;
    }
    output_.erase(output_.begin(), unsent);
    // A burst of replies must not leave its list behind, which no share counts.
    if (output_.empty() && output_.capacity() > 16) output_ = std::vector<Buffer>();
  }
}

// A socket with room for output is reported at once. So asking for that also gets the connection
// another turn, for input that it already holds.
void Connection::UpdateInterest() {
  const bool wants_input = WantsInput();
  const bool wants_turn =
      ended_ || (protocol_ && protocol_->CanResume()) ||
      (wants_input && (socket_.has_unread_bytes() || socket_.read_needs_write()));
  const std::uint32_t interest = (wants_input ? std::uint32_t{EPOLLIN} : 0) |
                                 (blocked_ || wants_turn ? std::uint32_t{EPOLLOUT} : 0);
  if (std::exchange(interest_, interest) == interest) return;
  epoll_event event{interest, {this}};
  epoll_ctl(epoll_, EPOLL_CTL_MOD, socket_.number(), &event);
}

void Connection::Close() {
  const std::lock_guard lock(mutex_);
  if (in_lobby_) lobby().Leave(*this);
  if (protocol_ && !ended_) {
    protocol_->AnnounceClose();
    WriteOutput();
  }
  protocol_.reset();  // It is null by the time that its exchanges are cancelled.
  output_.clear();
  epoll_ctl(std::exchange(epoll_, -1), EPOLL_CTL_DEL, socket_.number(), nullptr);
  socket_.Close();
  place_ = {};
  own_bytes_ = {};
}

}  // namespace mortise::server
