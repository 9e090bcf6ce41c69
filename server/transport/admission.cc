#include "server/transport/admission.h"

#include <algorithm>

#include "server/base/log.h"

namespace mortise::server {

// NOLINTNEXTLINE(performance-unnecessary-value-param): taking it closes it.
std::optional<Descriptor> Admission::AdmitLocal(Descriptor connection) {
  absl::StatusOr<Descriptor> admitted = TryAdmitLocal(connection);
  if (admitted.ok()) return *std::move(admitted);
  local_.NoteRefusal();
  WarnSparingly(Concat("refused a connection: ", admitted.status().message()));
  return std::nullopt;
}

absl::StatusOr<Descriptor> Admission::TryAdmitLocal(const Descriptor& connection) {
  ASSIGN_OR_RETURN(const Credentials credentials, Credentials::OfPeer(connection));
  const Principal principal = LocalPrincipal(credentials.user, credentials.groups);
  const bool known = rules_.Get()->For(principal).known();
  ASSIGN_OR_RETURN(Descriptor adopted, peers_.Adopt(connection, credentials, principal, known));

  // Strangers get in, to check health and to be told that no rule names them, but share few places.
  const Connections::Share strangers{-1, std::max<std::size_t>(limits_.connections / 16, 1)};
  const Connections::Share own{credentials.user, limits_.connections_per_user};
  if (local_.Admit(adopted, known ? own : strangers)) return adopted;
  return Error(
      reason::kOverloaded, "no room for ", principal.name,
      known ? ": see limits.connections and limits.connections_per_user" : ", whom no rule names");
}

std::optional<Descriptor> Admission::AdmitRemote(Descriptor connection) {
  if (remote_.Admit(connection)) return connection;
  remote_.NoteRefusal();
  WarnSparingly("refused a TCP connection: see limits.connections");
  return std::nullopt;
}

absl::StatusOr<std::shared_ptr<const Principal>> Admission::IdentifyLocal(int number) const {
  const Principal* principal = peers_.Find(number);
  if (principal == nullptr) return Error(reason::kUnknownCaller, "cannot tell who is calling");
  // It lives as long as this object, so the pointer owns nothing and counts no references.
  return std::shared_ptr<const Principal>(std::shared_ptr<void>(), principal);
}

}  // namespace mortise::server
