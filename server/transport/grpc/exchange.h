// Passes gRPC's calls to the dispatcher, and its answers back. It uses the asynchronous API, so
// that a fixed number of threads serve any number of calls and streams.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "server/transport/grpc/raw_service.h"

namespace mortise::server {

class Admission;
class Dispatcher;
struct Method;

// The dispatcher's methods, as gRPC services.
class ApiServices {
 public:
  ApiServices(Dispatcher& dispatcher, const Admission& admission, Completions& completions);

  std::map<std::string, RawService>& by_name() { return services_; }
  // Asks gRPC for the first call of each method. Each call that arrives asks for the next.
  void AwaitCalls();

 private:
  class Exchange;
  class SingleExchange;
  class StreamExchange;

  // Where gRPC has one of the methods.
  struct Route {
    const Method& method;
    RawService& service;
    int index;
  };

  Dispatcher& dispatcher_;
  const Admission& admission_;
  Completions& completions_;
  std::map<std::string, RawService> services_;
  std::vector<Route> routes_;
};

}  // namespace mortise::server
