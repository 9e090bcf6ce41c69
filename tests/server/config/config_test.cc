#include "server/config/config.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include "server/base/reasons.h"
#include "server/config/command_line.h"

namespace mortise::server {
namespace {

using keystore::Right;
using testing::ElementsAre;
using testing::HasSubstr;

class ConfigTest : public testing::Test {
 protected:
  ~ConfigTest() override { unlink(path_.c_str()); }

  absl::StatusOr<Config> Load(const std::string& text, std::vector<const char*> flags = {}) {
    std::ofstream(path_) << text;
    flags.insert(flags.begin(), {"mortised", "--config", path_.c_str()});
    const auto line = ParseCommandLine(static_cast<int>(flags.size()), flags.data());
    return LoadConfig(std::get<CommandLine>(line).sources);
  }

  const std::string path_ = Concat(testing::TempDir(), "mortise-", getpid(), ".toml");
};

TEST_F(ConfigTest, FlagsOverrideVariablesWhichOverrideTheFile) {
  setenv("MORTISE_SOCKET", "/variable", 1);
  setenv("MORTISE_LIMITS_STREAMS", "7", 1);
  const auto config = Load("socket = '/file'\ndata_dir = '/file'\n[limits]\nstreams = 3",
                           {"--socket", "/flag", "--allow-legacy"});
  unsetenv("MORTISE_SOCKET");
  unsetenv("MORTISE_LIMITS_STREAMS");
  EXPECT_EQ(config.value().socket, "/flag");
  EXPECT_EQ(config->limits.streams, 7U);
  EXPECT_EQ(config->data_dir, "/file");
  EXPECT_TRUE(config->allow_legacy);
  EXPECT_FALSE(Load("allow_legacy = true", {"--allow-legacy=false"}).value().allow_legacy);
}

TEST_F(ConfigTest, ReadsAFileAsPeopleSaveIt) {
  const auto config = Load(
      "\xEF\xBB\xBF"
      "Data-Dir = 'store'\r\nmetrics = 'OFF'\r\nsocket_mode = '660'\r\n"
      "[LOG]\r\nformat = 'JSON'\r\n");
  EXPECT_EQ(config.value().data_dir, testing::TempDir() + "store");
  EXPECT_FALSE(config->metrics);
  EXPECT_EQ(config->socket_mode, 0660U);
  EXPECT_EQ(config->log_format, LogFormat::kJson);
}

TEST_F(ConfigTest, NamesTheLineAndTheCure) {
  const std::string rule = "[[rule]]\nidentities = ['user:1']\n";
  const std::pair<std::string, const char*> kCases[] = {
      {"\nsoket = 'x'", ":2: unknown key \"soket\": did you mean \"socket\"?"},
      {"[tls]\ncertficate = 'x'", ":2: unknown key \"tls.certficate\": did you mean \"tls.cert"},
      {"[limit]\nstreams = 1", ":1: unknown key \"limit\": did you mean \"limits\"?"},
      {"[[rules]]", "did you mean \"rule\"?"},
      {"[rule]", "begin each rule with [[rule]]"},
      {"[log]\nallow_legacy = true", ":2: allow_legacy belongs at the top"},
      {rule + "allow_legacy = true", ":3: allow_legacy belongs at the top"},
      {"allow_legacy = 'yes'", "true or false"},
      {"data_dir = 'a'\ndata-dir = 'b'", "data_dir is given twice"},
      {"socket_mode = 660", "must be a string"},
      {"socket_mode = '668'", "not an octal mode"},
      {"socket_group = 'no such group'", "no group"},
      {"cache_size = -1", "not a number from 1"},
      {"metrics = '9000'", "not HOST:PORT"},
      {"metrics = '::1:9000'", "not HOST:PORT"},
      {"metrics = 'localhost:65536'", "not HOST:PORT"},
      {"log.level = 'warn'", "did you mean \"warning\"?"},
      {"tls.listen = '127.0.0.1:0'", "always mutual TLS"},
      {"\n\nsocket = 'unfinished", ":3: "},
      {std::string("\xFF\xFE#\0", 4), "save it as UTF-8"},
      {"[[rule]]\nkeys = ['a']\nrights = ['sign']", ":1: this rule needs identities"},
      {"[[rule]]\nidentities = ['root']", ":2: identity \"root\" must be user:"},
      {"[[rule]]\nidentities = ['dns:*.plant']", "must be exact"},
      {rule + "keys = ['a']", "both keys and rights"},
      {rule + "keys = 'a'", ":3: keys must be a list"},
      {rule + "keys = ['a*b']", ":3: \"a*b\" matches no key"},
      {rule + "rights = [\n'sing']", ":4: unknown right \"sing\": did you mean \"sign\"?"},
  };
  for (const auto& [text, message] : kCases) {
    EXPECT_THAT(MessageOf(Load(text).status()), HasSubstr(message)) << text;
  }
}

TEST_F(ConfigTest, WarnsOfAUserThatIsMissing) {
  const auto config = Load("[[rule]]\nidentities = ['user:not-here', 'User:root', 'DNS:Hub']");
  EXPECT_THAT(config.value().warnings,
              ElementsAre(HasSubstr(":2: this machine has no \"user:not")));
  EXPECT_THAT(config->rules[0].identities, ElementsAre("user:0", "dns:hub"));
}

TEST_F(ConfigTest, ARuleGrantsItsOwnRightsOnItsOwnKeys) {
  const Rules rules(Load(R"(
      [[rule]]
      identities = ["user:7"]
      keys = ["app/*", "one"]
      rights = ["sign"]
      [[rule]]
      identities = ["group:8"]
      keys = ["shared"]
      rights = ["verify-mac"])")
                        .value()
                        .rules);
  const Grants both = rules.For({{"user:7", "group:8"}, "", false});
  EXPECT_TRUE(both.Allow(Right::kSign, "app/x"));
  EXPECT_TRUE(both.Allow(Right::kSign, "one"));
  EXPECT_TRUE(both.Allow(Right::kVerifyMac, "shared"));
  for (const char* name : {"app", "apple", "one2", "on", "One", "shared", ""}) {
    EXPECT_FALSE(both.Allow(Right::kSign, name)) << name;
  }
  EXPECT_FALSE(both.Allow(Right::kVerifyMac, "one"));
  EXPECT_FALSE(rules.For({{"user:8", "group:7", "cn:user:7"}, "", false}).known());
}

}  // namespace
}  // namespace mortise::server
