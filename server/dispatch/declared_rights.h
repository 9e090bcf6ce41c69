// The rights that a call's options name, read and checked while compiling.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "keystore/base/checks.h"
#include "mortise/v1/calls.h"

namespace mortise::server {

constexpr std::optional<keystore::Right> RightNamed(std::string_view name) {
  for (std::size_t i = 0; i < keystore::kRightNames.size(); ++i) {
    if (keystore::kRightNames[i] == name) return static_cast<keystore::Right>(i);
  }
  return std::nullopt;
}

template <class Request>
constexpr bool NamesOnlyKnownRights() {
  bool known = true;
  for (const std::string_view name : v1::Declared<Request>::kRights) known &= !!RightNamed(name);
  return known;
}

// The option `right`, or else the first of `one_of`.
template <class Request>
constexpr keystore::Right kMainRight = *RightNamed(v1::Declared<Request>::kRights.front());

// Refuses a caller who lacks the option `right`. A call without that option has its handler check.
template <class Request>
absl::Status AuthorizeAsDeclared(const keystore::Caller& caller, const Request& request) {
  using Declared = v1::Declared<Request>;
  static_assert(NamesOnlyKnownRights<Request>(), "this rpc names a right that does not exist");
  // Also for a call without `right`, so that a wrong path fails the build.
  [[maybe_unused]] const std::string_view key = Declared::KeyOf(request);
  if constexpr (Declared::kHasRight) {
    constexpr keystore::Right kRight = kMainRight<Request>;
    static_assert(Declared::kHasKey != keystore::IsOnWholeStore(kRight),
                  "an rpc sets `key` if, and only if, its right is on a key");
    return Declared::kHasKey ? Authorize(caller, kRight, key) : AuthorizeOnStore(caller, kRight);
  }
  return absl::OkStatus();
}

}  // namespace mortise::server
