// The config file, with its access rules.
#include <algorithm>

#include "common/toml.h"
#include "server/config/config.h"
#include "tests/fuzz/targets.h"

namespace mortise::test {
namespace {

std::size_t LevelsBelow(const toml::node& node) {
  std::size_t levels = 0;
  const auto visit = [&](const toml::node& child) {
    levels = std::max(levels, LevelsBelow(child));
  };
  if (node.is_value()) return 0;
  if (node.is_array()) {
    for (const toml::node& item : *node.as_array()) visit(item);
  } else {
    for (const auto& [name, member] : *node.as_table()) visit(member);
  }
  return levels + 1;
}

// The limit on nesting must tell strings and comments from the rest just as the library does.
void CheckNestingLimit(std::string_view text) {
  const absl::Status status = common::ParseToml(text, "").status();
  if (status.ok()) {
    const std::string dots(2 * common::kMaxTomlNesting, '.');
    Insist(absl::IsOutOfRange(common::ParseToml(std::string(text) + "\n" + dots, "").status()));
    Insist(common::ParseToml(std::string(text) + "\n#" + dots, "").ok());
  }
  // The library alone is safe with a short text. If it takes one that is refused, that is deep.
  if (!absl::IsOutOfRange(status) || text.size() > 2048) return;
  try {
    Insist(LevelsBelow(toml::parse(text)) > common::kMaxTomlNesting);
  } catch (const toml::parse_error&) {
    return;
  }
}

bool FuzzConfig(std::string_view text) {
  CheckNestingLimit(text);
  const absl::StatusOr<server::Config> config = server::LoadConfig({FileHolding(text), {}});
  Insist(config.ok() || absl::IsInvalidArgument(config.status()));
  if (!config.ok()) return false;
  // Whatever the rules say, they give nothing to a caller that has no identity.
  const server::Rules rules(config->rules, config->limits.rate);
  Insist(!rules.For(server::Principal()).Allow(keystore::Right::kSign, "sensors/1"));
  return true;
}

std::vector<std::string> ConfigSeeds() {
  return {"\xef\xbb\xbfsocket_mode = \"0660\"\r\nmetrics = \"[::1]:9\"\r\nallow_legacy = true\r\n",
          "tpm = {tcti = \"/dev/tpm\", pcrs = \"0,7\"}\naudit.max_mib = 3\nlog.level = \"info\"",
          "[postgres]\ndatabase = \"postgresql://u@h:1/d\"\n[limits]\nrate = 5",
          R"(data_dir = """a\"""................."""""  # ' [[[[[[[[[[[[[[[[[
socket = '''"#{{{{{{{{{{{{{{{{{''''
'tpm'."tcti" = '.................\'
key_file = "\\\"................." # ")",
          R"([[rule]]
identities = ["user:0", "group:root", "uri:spiffe://a/b", "dns:Hub.Plant", "cn:hub"]
keys = ["sensors/*", "device"]
rights = ["sign", "verify-mac"]
rate = 200
[[rule]]
identities = ["user:7"]
keys = ["*"]
rights = ["seal"])"};
}

}  // namespace

const FuzzTarget kRules{"rules", ConfigSeeds, FuzzConfig};

}  // namespace mortise::test
