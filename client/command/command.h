// How mortise and mortise-load describe their commands. parser.cc alone knows the parsing library.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "common/protected_files.h"

namespace mortise::cli {

enum class FileRole { kNone, kInput, kOutput };
using common::Contents;

// An option if its name starts with "--", and otherwise a positional argument.
struct Parameter {
  std::string name;
  std::string placeholder;  // Stands for the value in the help. Empty for a flag.
  std::string help;
  // Returns what a bad value should have been, and nothing for a good one.
  std::function<std::string(const std::string&)> check;
  bool required = false;
  bool repeated = false;

  // The rest is for the rule in common/file_rule.h.
  FileRole file = FileRole::kNone;
  const char* variable = nullptr;  // In the environment. It names the input if the option does not.
  Contents contents = Contents::kOther;
  bool standard_output_by_default = false;
  std::string in_place_of = {};  // The input parameter whose file this output may replace.
};
using Parameters = std::vector<Parameter>;

Parameter Flag(const char* name, const char* help);
Parameter Text(const char* name, const char* placeholder, const char* help);
// A file to read, and a file to write.
Parameter Path(const char* name, const char* help, const char* placeholder = "FILE");
Parameter OutputPath(const char* name, const char* help, Contents contents = Contents::kOther);
Parameter Hex(const char* name, const char* help);
Parameter Choice(const char* name, const std::vector<std::string>& choices, const char* help);
// 4096, or 4K (also KiB; likewise M).
Parameter Number(const char* name, const char* help, std::uint64_t least = 1,
                 std::uint64_t most = std::numeric_limits<std::uint32_t>::max());
// 500ms, 30s, 1h30m, 90d, or 0.
Parameter Duration(const char* name, const char* help);
std::optional<absl::Duration> ParseDuration(const std::string& text);
Parameter Required(Parameter parameter);
Parameter Repeated(Parameter parameter);
Parameters operator+(Parameters first, const Parameters& second);

// What the user gave. Every value has passed its parameter's check, so reading one cannot fail.
class Arguments {
 public:
  void Set(const std::string& name, std::vector<std::string> values);
  void Remove(const std::string& name) { values_.erase(name); }

  bool Has(const std::string& name) const { return values_.count(name) != 0; }
  std::vector<std::string> All(const std::string& name) const;
  std::string Text(const std::string& name, const std::string& otherwise = "") const;
  std::string Choice(const std::string& name) const;  // In lower case.
  std::string Hex(const std::string& name) const;     // Decoded.
  std::uint32_t Number(const std::string& name, std::uint32_t otherwise = 0) const;
  absl::Duration Duration(const std::string& name, absl::Duration otherwise = {}) const;

  bool json() const { return Has("--json"); }
  absl::Status AtMostOneOf(const std::vector<std::string>& names) const;
  absl::Status ExactlyOneOf(const std::vector<std::string>& names) const;

 private:
  std::map<std::string, std::vector<std::string>> values_;
};

struct Command {
  // "sign", or "key create" within the group "key", which must come first. A group has no `run`.
  // The command with the empty name is the program itself.
  std::string name;
  std::string summary;
  Parameters parameters;
  std::vector<std::string> examples;
  absl::Status (*run)(const Arguments&) = nullptr;
  std::string notes = {};
};
using Commands = std::vector<Command>;

// Parses the command line, runs its command, reports any error, and returns the exit code.
// `commands` starts with the program itself, whose parameters every command accepts.
int Run(const char* program, const Commands& commands, int argc, char** argv);

}  // namespace mortise::cli
