// What --json prints, where that is not simply a response.
#pragma once

#include <cmath>
#include <nlohmann/json.hpp>
#include <string>

#include "client/command/text.h"

namespace mortise::cli {

// Members keep the order in which they were given. A number that is not finite prints as null.
using Json = nlohmann::ordered_json;

// On one line, and all in ASCII, so that no text in it can act on a terminal.
inline std::string JsonLine(const Json& json) {
  return json.dump(/*indent=*/-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

inline void PrintJson(const Json& json) { Print(JsonLine(json)); }

// For a measurement, whose further digits mean nothing.
inline double ToTenths(double value) { return std::round(value * 10) / 10; }

}  // namespace mortise::cli
