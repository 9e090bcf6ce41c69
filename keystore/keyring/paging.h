// What the calls that give lists a page at a time share.
#pragma once

#include <algorithm>
#include <cstdint>

#include "keystore/base/limits.h"
#include "keystore/base/status.h"

namespace mortise::keystore {

inline int PageSize(std::uint32_t asked) {
  return static_cast<int>(asked == 0 ? kDefaultPageSize
                                     : std::min<std::size_t>(asked, kMaxPageSize));
}

inline absl::Status BadPageToken() {
  return Error(reason::kInvalidArgument,
               "page_token is not valid: pass the last reply's next_page_token, or none");
}

}  // namespace mortise::keystore
