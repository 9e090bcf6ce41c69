// Neighbours in a batch that use one key, and so can share inversions and vector lanes.
#pragma once

#include "core/ct/bytes.h"
#include "keystore/algorithms/primitives.h"

namespace mortise::keystore {

// A member that is not `answered` is left to its single call, which also gives any error.
template <class Request, class Response>
struct GroupMember {
  const Request* request = nullptr;
  Response* response = nullptr;
  bool answered = false;
};

template <class Request, class Response>
using Group = core::Span<GroupMember<Request, Response>>;

}  // namespace mortise::keystore
