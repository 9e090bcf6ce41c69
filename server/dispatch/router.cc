#include "server/dispatch/router.h"

#include <google/protobuf/descriptor.h>

#include <stdexcept>

#include "server/base/reasons.h"

namespace mortise::server {
namespace {

// buf's lint gives every method a request type of its own, in the file of its service.
const google::protobuf::MethodDescriptor& MethodTaking(const Message& request) {
  const google::protobuf::FileDescriptor* file = request.GetDescriptor()->file();
  for (int i = 0; i < file->service_count(); ++i) {
    const google::protobuf::ServiceDescriptor* service = file->service(i);
    for (int j = 0; j < service->method_count(); ++j) {
      if (service->method(j)->input_type() == request.GetDescriptor()) return *service->method(j);
    }
  }
  throw std::logic_error("no method takes " + request.GetTypeName());
}

}  // namespace

Method::Method(std::size_t position, const Message& empty_request, const Message& empty_response)
    : index(position),
      request_prototype(empty_request),
      response_prototype(empty_response),
      scanner(empty_request.GetDescriptor()) {
  const google::protobuf::MethodDescriptor& method = MethodTaking(empty_request);
  service = method.service()->full_name();
  name = method.name();
  path = Concat("/", service, "/", name);
  streaming = method.client_streaming();
  audit = AuditKindOf(name);
}

}  // namespace mortise::server
