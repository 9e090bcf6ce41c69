// Operations that are ready together, and so may share inversions and vector lanes: neighbours in
// a batch, or single calls of different callers.
#pragma once

#include <cstddef>

#include "core/ct/bytes.h"
#include "keystore/base/caller.h"

namespace mortise::keystore {

inline constexpr std::size_t kMaxMembers = 64;

// A member that is not `answered` is left to its single call, which also gives any error.
template <class Request, class Response>
struct GroupMember {
  Caller* caller = nullptr;
  const Request* request = nullptr;
  Response* response = nullptr;
  bool answered = false;
  // Of an answered member, as Caller::NoteAlgorithm takes it. Members may share a Caller.
  std::size_t algorithm = 0;
};

template <class Request, class Response>
using Group = core::Span<GroupMember<Request, Response>>;

}  // namespace mortise::keystore
