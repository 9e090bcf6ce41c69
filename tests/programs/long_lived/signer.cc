// Signs with the key that each line of its input names, and prints OK or the error.
#include <iostream>

#include "client/client.h"

int main() {
  namespace client = mortise::client;
  client::SilenceGrpcLog();
  client::Options options = client::Options::FromEnvironment();
  options.timeout = absl::Seconds(10);
  options.reconnect_timeout = absl::Milliseconds(300);
  const absl::StatusOr<client::Client> hsm = client::Client::Create(options);
  for (std::string key; std::getline(std::cin, key);) {
    mortise::v1::SignRequest request;
    request.mutable_key()->set_name(key);
    request.set_message("m");
    const absl::Status status =
        hsm.ok() ? hsm->Call(request, absl::Seconds(50)).status() : hsm.status();
    std::cout << (status.ok() ? "OK" : client::Reason(status)) << " " << status.message() << "\n"
              << std::flush;
  }
}
