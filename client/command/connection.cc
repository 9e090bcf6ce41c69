#include "client/command/connection.h"

namespace mortise::cli {
namespace {

Parameter TlsFileParameter(const char* name, const std::string& help, const char* variable) {
  Parameter parameter = Path(name, (help + " [" + variable + "]").c_str());
  parameter.variable = variable;
  return parameter;
}

Parameter AddressParameter() {
  return {"--address", "ADDRESS", "unix:PATH or HOST:PORT [MORTISE_ADDRESS]",
          [](const std::string& value) { return value.empty() ? "unix:PATH or HOST:PORT" : ""; }};
}

}  // namespace

Parameters CommonParameters() {
  return {
      Flag("--json", "Print results and errors as JSON, with bytes in base64"),
      AddressParameter(),
      TlsFileParameter("--server-ca", "TLS: the CA of the daemon's certificate",
                       "MORTISE_SERVER_CA"),
      TlsFileParameter("--client-cert", "TLS: your certificate", "MORTISE_CLIENT_CERT"),
      TlsFileParameter("--client-key", "TLS: its private key", "MORTISE_CLIENT_KEY"),
      Text("--client-stored-key", "KEY", "TLS: a key in a local store, in place of those two"),
      Text("--client-store", "ADDRESS", "TLS: that store's unix:PATH [MORTISE_CLIENT_STORE]"),
      Text("--server-name", "NAME", "TLS: the daemon's name, if not HOST [MORTISE_SERVER_NAME]"),
      Duration("--timeout", "Limit on each call (30s; 10m to make a key or run a batch)"),
      Duration("--wait", "How long to wait for a daemon that is not up yet (0)"),
  };
}

absl::StatusOr<client::Client> Connect(const Arguments& arguments) {
  return Connect(arguments, client::Options::FromEnvironment());
}

absl::StatusOr<client::Client> Connect(const Arguments& arguments, client::Options options) {
  client::SilenceGrpcLog();
  options.address = arguments.Text("--address", options.address);
  options.server_ca_file = arguments.Text("--server-ca", options.server_ca_file);
  options.client_cert_file = arguments.Text("--client-cert", options.client_cert_file);
  options.client_key_file = arguments.Text("--client-key", options.client_key_file);
  options.client_stored_key = arguments.Text("--client-stored-key", options.client_stored_key);
  options.client_store = arguments.Text("--client-store", options.client_store);
  options.server_name = arguments.Text("--server-name", options.server_name);
  options.timeout = arguments.Duration("--timeout", options.timeout);
  options.slow_timeout = arguments.Duration("--timeout", options.slow_timeout);
  options.reconnect_timeout = arguments.Duration("--wait");
  if (options.timeout == absl::ZeroDuration()) {
    return absl::InvalidArgumentError("--timeout must be longer than 0");
  }
  return client::Client::Create(std::move(options));
}

}  // namespace mortise::cli
