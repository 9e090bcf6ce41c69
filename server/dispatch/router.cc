#include "server/dispatch/router.h"

#include "server/base/reasons.h"

namespace mortise::server {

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
  audit = static_cast<AuditKind>(OptionsOf(empty_request).audit());
  works_sealed = OptionsOf(empty_request).works_sealed();
}

}  // namespace mortise::server
