#include "server/audit/kinds.h"

#include <stdexcept>

namespace mortise::server {

// buf's lint gives every method a request type of its own, in the file of its service.
const google::protobuf::MethodDescriptor& MethodTaking(const google::protobuf::Message& request) {
  const google::protobuf::FileDescriptor* file = request.GetDescriptor()->file();
  for (int i = 0; i < file->service_count(); ++i) {
    const google::protobuf::ServiceDescriptor* service = file->service(i);
    for (int j = 0; j < service->method_count(); ++j) {
      if (service->method(j)->input_type() == request.GetDescriptor()) return *service->method(j);
    }
  }
  throw std::logic_error("no method takes " + request.GetTypeName());
}

const v1::CallOptions& OptionsOf(const google::protobuf::Message& request) {
  return MethodTaking(request).options().GetExtension(v1::call);
}

}  // namespace mortise::server
