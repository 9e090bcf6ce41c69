// What a call's options say about auditing it.
#pragma once

#include "mortise/v1/options.pb.h"

namespace mortise::server {

// options.proto explains each kind.
enum class AuditKind {
  kAlways = v1::AUDIT_KIND_ALWAYS,
  kUrgent = v1::AUDIT_KIND_URGENT,
  kUse = v1::AUDIT_KIND_USE,
  kLogin = v1::AUDIT_KIND_LOGIN,
  kQuiet = v1::AUDIT_KIND_QUIET,
};

// The method of mortise.v1 that takes this request, and its options.
const google::protobuf::MethodDescriptor& MethodTaking(const google::protobuf::Message& request);
const v1::CallOptions& OptionsOf(const google::protobuf::Message& request);

}  // namespace mortise::server
