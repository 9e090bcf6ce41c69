#include "common/toml.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace mortise::common {
namespace {

// The position just past the string whose first quote is at `start`.
std::size_t EndOfTomlString(std::string_view text, std::size_t start) {
  const char quote = text[start];
  const std::string triple(3, quote);
  const std::string_view delimiter =
      std::string_view(triple).substr(0, text.substr(start, 3) == triple ? 3 : 1);
  for (std::size_t at = start + delimiter.size(); at < text.size(); ++at) {
    if (quote == '"' && text[at] == '\\') {
      ++at;
    } else if (delimiter.size() == 1) {
      if (text[at] == quote || text[at] == '\n') return at + 1;
    } else if (text.substr(at, 3) == delimiter) {
      // Up to two quotes may stand just inside the closing three.
      return std::min({text.find_first_not_of(quote, at), at + 5, text.size()});
    }
  }
  return text.size();
}

// The position at which the text exceeds kMaxTomlNesting, or npos. This need agree with the library
// only up to the first syntax error, since the library stops there.
std::size_t FindExcessNesting(std::string_view text) {
  std::size_t open = 0;
  std::size_t parts = 1;
  for (std::size_t at = 0; at < text.size();) {
    const char next = text[at];
    if (next == '#') {
      at = text.find('\n', at);
    } else if (next == '"' || next == '\'') {
      at = EndOfTomlString(text, at);
    } else {
      if (next == '.') ++parts;
      if (next == '=' || next == ',' || next == '\n') parts = 1;
      if (next == '[' || next == '{') ++open;
      if ((next == ']' || next == '}') && open > 0) --open;
      if (std::max(parts, open) > kMaxTomlNesting) return at;
      ++at;
    }
  }
  return std::string_view::npos;
}

}  // namespace

absl::StatusOr<toml::table> ParseToml(std::string_view text, const std::string& file_name) {
  if (text.find('\0') != std::string_view::npos) {
    return absl::InvalidArgumentError(file_name + " is UTF-16, or not text: save it as UTF-8");
  }
  if (const std::size_t at = FindExcessNesting(text); at != std::string_view::npos) {
    const auto line = 1 + std::count(text.begin(), text.begin() + at, '\n');
    return absl::OutOfRangeError(
        text[at] == '.'
            ? absl::StrCat(file_name, ":", line, ": a name may have at most ", kMaxTomlNesting,
                           " parts: put it in quotes if its dots are only text")
            : absl::StrCat(file_name, ":", line, ": arrays and tables may nest at most ",
                           kMaxTomlNesting, " deep: check that each one is closed"));
  }
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    return absl::InvalidArgumentError(absl::StrCat(file_name, ":", error.source().begin.line, ": ",
                                                   std::string(error.description())));
  }
}

}  // namespace mortise::common
