#include "client/command/command.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "client/command/text.h"
#include "common/text.h"

namespace mortise::cli {
namespace {

std::optional<std::uint64_t> ParseNumber(const std::string& text) {
  const std::string lower = absl::AsciiStrToLower(text);
  absl::string_view digits = lower;
  int shift = 0;
  if (absl::ConsumeSuffix(&digits, "kib") || absl::ConsumeSuffix(&digits, "k")) {
    shift = 10;
  } else if (absl::ConsumeSuffix(&digits, "mib") || absl::ConsumeSuffix(&digits, "m")) {
    shift = 20;
  }
  std::uint32_t number = 0;
  if (!absl::SimpleAtoi(digits, &number)) return std::nullopt;
  return std::uint64_t{number} << shift;
}

template <class Predicate>
Parameter Checked(const char* name, const std::string& placeholder, const char* help,
                  const std::string& expected, const Predicate& good) {
  return {name, placeholder, help,
          [=](const std::string& value) { return good(value) ? std::string() : expected; }};
}

}  // namespace

std::optional<absl::Duration> ParseDuration(const std::string& text) {
  absl::string_view days = text;
  absl::Duration duration;
  if (std::uint32_t count = 0; absl::ConsumeSuffix(&days, "d") && absl::SimpleAtoi(days, &count)) {
    duration = absl::Hours(24) * count;
  } else if (!absl::ParseDuration(text, &duration)) {
    return std::nullopt;
  }
  // A century still fits a count of nanoseconds.
  if (duration < absl::ZeroDuration() || duration > absl::Hours(24 * 36525)) return std::nullopt;
  return duration;
}

Parameter Flag(const char* name, const char* help) { return {name, "", help, nullptr}; }

Parameter Text(const char* name, const char* placeholder, const char* help) {
  return Checked(name, placeholder, help, "text in UTF-8", common::IsUtf8);
}

Parameter Path(const char* name, const char* help, const char* placeholder) {
  Parameter parameter =
      Checked(name, placeholder, help, "a path", [](const auto& path) { return !path.empty(); });
  parameter.file = FileRole::kInput;
  return parameter;
}

Parameter OutputPath(const char* name, const char* help, Contents contents) {
  Parameter parameter = Path(name, help);
  parameter.file = FileRole::kOutput;
  parameter.contents = contents;
  return parameter;
}

Parameter Hex(const char* name, const char* help) {
  return Checked(name, "HEX", help, "pairs of hexadecimal digits",
                 [](const auto& value) { return Decode(value, Encoding::kHex).has_value(); });
}

Parameter Choice(const char* name, const std::vector<std::string>& choices, const char* help) {
  return Checked(name, absl::StrJoin(choices, "|"), help, "one of " + absl::StrJoin(choices, ", "),
                 [choices](const auto& value) {
                   return std::count(choices.begin(), choices.end(), absl::AsciiStrToLower(value));
                 });
}

Parameter Number(const char* name, const char* help, std::uint64_t least, std::uint64_t most) {
  return Checked(name, "N", help, absl::StrCat("a whole number from ", least, " to ", most),
                 [=](const auto& value) {
                   const std::optional<std::uint64_t> number = ParseNumber(value);
                   return number && *number >= least && *number <= most;
                 });
}

Parameter Duration(const char* name, const char* help) {
  return Checked(name, "TIME", help, "a time with its unit, such as 500ms, 30s, 12h or 90d",
                 [](const auto& value) { return ParseDuration(value).has_value(); });
}

Parameter Required(Parameter parameter) {
  parameter.required = true;
  return parameter;
}

Parameter Repeated(Parameter parameter) {
  parameter.repeated = true;
  return parameter;
}

Parameters operator+(Parameters first, const Parameters& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

void Arguments::Set(const std::string& name, std::vector<std::string> values) {
  values_[name] = std::move(values);
}

std::vector<std::string> Arguments::All(const std::string& name) const {
  return Has(name) ? values_.at(name) : std::vector<std::string>();
}

std::string Arguments::Text(const std::string& name, const std::string& otherwise) const {
  return Has(name) ? values_.at(name).back() : otherwise;
}

std::string Arguments::Choice(const std::string& name) const {
  return absl::AsciiStrToLower(Text(name));
}

std::string Arguments::Hex(const std::string& name) const {
  return *Decode(Text(name), Encoding::kHex);
}

std::uint32_t Arguments::Number(const std::string& name, std::uint32_t otherwise) const {
  return Has(name) ? static_cast<std::uint32_t>(*ParseNumber(Text(name))) : otherwise;
}

absl::Duration Arguments::Duration(const std::string& name, absl::Duration otherwise) const {
  return Has(name) ? *ParseDuration(Text(name)) : otherwise;
}

absl::Status Arguments::AtMostOneOf(const std::vector<std::string>& names) const {
  std::vector<std::string> given;
  for (const std::string& name : names) {
    if (Has(name)) given.push_back(name);
  }
  if (given.size() <= 1) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrJoin(given, " and ") + " exclude each other");
}

absl::Status Arguments::ExactlyOneOf(const std::vector<std::string>& names) const {
  for (const std::string& name : names) {
    if (Has(name)) return AtMostOneOf(names);
  }
  return absl::InvalidArgumentError("give " + absl::StrJoin(names, " or "));
}

}  // namespace mortise::cli
