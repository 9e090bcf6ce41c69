// The options by which every program finds the daemon.
#pragma once

#include "client/client.h"
#include "client/command/command.h"
#include "core/host/status_macros.h"

namespace mortise::cli {

// --json, --address, the TLS files and the time limits.
Parameters CommonParameters();

absl::StatusOr<client::Client> Connect(const Arguments& arguments);
// The command line overrides `options`.
absl::StatusOr<client::Client> Connect(const Arguments& arguments, client::Options options);

// For a command that makes one call.
template <class Request>
absl::StatusOr<typename client::Rpc<Request>::Response> Call(const Arguments& arguments,
                                                             const Request& request) {
  ASSIGN_OR_RETURN(const client::Client daemon, Connect(arguments));
  return daemon.Call(request);
}

}  // namespace mortise::cli
