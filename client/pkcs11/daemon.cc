#include "client/pkcs11/daemon.h"

#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <thread>

#include "client/pkcs11/refusal.h"

namespace mortise::pkcs11 {
namespace {

using std::chrono::seconds;

constexpr seconds kRestartPatience(5);

seconds PatienceFor(Method::Kind kind) {
  return seconds(kind == Method::kUse ? 30 : kind == Method::kChange ? 600 : 2);
}

CK_RV CodeFor(const Method& method, const frames::Frame& reply) {
  enum GrpcCode {
    kInvalid = 3,
    kNotFound = 5,
    kExists = 6,
    kDenied = 7,
    kPrecondition = 9,
    kAborted = 10,
    kUnauthenticated = 16
  };
  const bool is_use = method.kind == Method::kUse;
  if (reply.reason == "DISK_FULL") return CKR_DEVICE_MEMORY;
  if (reply.reason == "STORE_READ_ONLY") return CKR_TOKEN_WRITE_PROTECTED;
  if (reply.reason == "INVALID_NAME" || reply.reason == "CERTIFICATE_MISMATCH") {
    return CKR_ATTRIBUTE_VALUE_INVALID;
  }
  if (reply.reason == "LIMIT_EXCEEDED") return is_use ? CKR_DATA_LEN_RANGE : CKR_DEVICE_MEMORY;
  switch (reply.status) {
    case kInvalid:
      return method.if_invalid;
    case kNotFound:
    case kAborted:
      return is_use ? CKR_KEY_HANDLE_INVALID : CKR_OBJECT_HANDLE_INVALID;
    case kExists:
      return CKR_ATTRIBUTE_VALUE_INVALID;
    case kDenied:
    case kPrecondition:
    case kUnauthenticated:
      return is_use ? CKR_KEY_FUNCTION_NOT_PERMITTED : CKR_ACTION_PROHIBITED;
    default:
      return CKR_DEVICE_ERROR;
  }
}

}  // namespace

std::optional<std::string> Daemon::SocketFromEnvironment() {
  constexpr std::string_view kScheme = "unix:";
  constexpr std::size_t kMaxPath = sizeof(sockaddr_un::sun_path) - 1;
  // The host may be a set-uid program, whose caller must not choose its daemon.
  const char* address = secure_getenv("MORTISE_ADDRESS");
  if (address == nullptr || *address == '\0') return std::nullopt;
  std::string path = address;
  if (path.rfind(kScheme, 0) != 0 || path == kScheme || path.size() > kScheme.size() + kMaxPath) {
    Refuse(CKR_FUNCTION_FAILED,
           "MORTISE_ADDRESS must be unix:PATH, with a path of at most 107 bytes: the module does "
           "not use TCP");
  }
  path.erase(0, kScheme.size());
  // A server changes its folder once it has started.
  char folder[kMaxPath];
  if (path[0] != '/' && getcwd(folder, sizeof folder) != nullptr) {
    std::string absolute = folder + ("/" + path);
    if (absolute.size() <= kMaxPath) return absolute;
  }
  return path;
}

std::string Daemon::Unreachable(int error) const {
  return "cannot reach the daemon at unix:" + socket() + " (" +
         std::generic_category().message(error) + "): check that it runs, and MORTISE_ADDRESS";
}

bool Daemon::IsPresent() {
  if (reached_) return true;
  const frames::Connection probe(socket());
  const int error = probe.error();
  if (error == 0 || error == EAGAIN) return reached_ = true;
  if (!absence_reported_.exchange(true)) Report(Unreachable(error));
  return false;
}

// The wait runs from the first call that missed it, so a long outage does not stall every call.
bool Daemon::IsWorthWaitingFor() {
  Clock::time_point not_gone = kNotGone;
  gone_since_.compare_exchange_strong(not_gone, Clock::now());
  return reached_ && Clock::now() - kRestartPatience < gone_since_.load();
}

frames::Attempt Daemon::Try(const Method& method, ByteView request) {
  const Clock::time_point deadline = Clock::now() + PatienceFor(method.kind);
  for (frames::Backoff backoff(deadline);;) {
    frames::Attempt attempt = pool_.Call(method.path, request, deadline);
    const bool overloaded =
        attempt.result.reason == frames::kOverloaded || frames::IsBacklogFull(attempt);
    if (!overloaded || !backoff.Pause()) return attempt;
  }
}

Bytes Daemon::Call(const Method& method, const WireWriter& request) {
  using frames::Fault;
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
    frames::Attempt attempt = Try(method, request.bytes());
    frames::Frame& result = attempt.result;
    std::string problem;
    switch (attempt.fault) {
      case Fault::kNone:
        if (result.status != 0) problem = AsText(result.payload);
        if (result.reason == "STOPPING") break;
        if (!reached_) reached_ = true;
        if (gone_since_.load() != kNotGone) gone_since_ = kNotGone;
        if (result.status == 0) return std::move(result.payload);
        throw Refusal{CodeFor(method, result), problem, result.reason};
      case Fault::kTimedOut:
        Refuse(CKR_DEVICE_ERROR, "the daemon did not answer within " +
                                     std::to_string(PatienceFor(method.kind).count()) + " seconds");
      case Fault::kUnreachable:
        if (attempt.error == EMFILE || attempt.error == ENFILE) {
          Refuse(CKR_HOST_MEMORY, "this process cannot open another socket");
        }
        problem = Unreachable(attempt.error);
        break;
      default:
        if (attempt.sent && method.kind == Method::kChange) {
          Refuse(CKR_DEVICE_ERROR,
                 "lost the daemon in the middle of a change: look whether it was made");
        }
        problem = std::string("the daemon ") + frames::Describe(attempt.fault);
    }
    const bool is_final = method.kind == Method::kCleanUp || attempt.fault == Fault::kOtherProtocol;
    if (is_final || !IsWorthWaitingFor()) Refuse(CKR_DEVICE_ERROR, problem);
  }
}

}  // namespace mortise::pkcs11
