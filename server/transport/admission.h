// Decides which connections get in, and tells each call who is at the other end.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "server/access/rules.h"
#include "server/access/tls.h"
#include "server/base/published.h"
#include "server/config/config.h"
#include "server/transport/connections.h"
#include "server/transport/local_peers.h"

namespace mortise::server {

class Admission {
 public:
  // `tls` is null if there is no TCP listener.
  Admission(const Limits& limits, const Published<Rules>& rules, const Published<TlsMaterial>* tls)
      : limits_(limits), rules_(rules), tls_(tls) {}

  // Each returns the connection to serve, or logs why not and closes it.
  std::optional<Descriptor> AdmitLocal(Descriptor connection);
  std::optional<Descriptor> AdmitRemote(Descriptor connection);

  // By the number of the descriptor that AdmitLocal returned.
  absl::StatusOr<std::shared_ptr<const Principal>> IdentifyLocal(int number) const;

  const Published<TlsMaterial>* tls() const { return tls_; }
  Connections& local_connections() { return local_; }
  Connections& remote_connections() { return remote_; }

 private:
  absl::StatusOr<Descriptor> TryAdmitLocal(const Descriptor& connection);

  const Limits limits_;
  const Published<Rules>& rules_;
  const Published<TlsMaterial>* const tls_;
  LocalPeers peers_;
  Connections local_{limits_.connections};
  Connections remote_{limits_.connections};
};

}  // namespace mortise::server
