#include "server/access/rules.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace mortise::server {
namespace {

using keystore::Right;

// Every name of up to four letters of a small alphabet, in order.
std::vector<std::string> ShortNames() {
  std::vector<std::string> names = {""};
  for (std::size_t i = 0; names[i].size() < 4; ++i) {
    for (const char letter : {'a', 'b', 'z'}) names.push_back(names[i] + letter);
  }
  std::sort(names.begin(), names.end());
  return names;
}

bool SomeRuleAllows(const std::vector<Rule>& rules, const Principal& principal, Right right,
                    const std::string& name) {
  return std::any_of(rules.begin(), rules.end(), [&](const Rule& rule) {
    return rule.rights[static_cast<std::size_t>(right)] &&
           std::find_first_of(rule.identities.begin(), rule.identities.end(),
                              principal.identities.begin(),
                              principal.identities.end()) != rule.identities.end() &&
           std::any_of(rule.keys.begin(), rule.keys.end(),
                       [&](const KeyPattern& pattern) { return pattern.Matches(name); });
  });
}

TEST(RulesTest, MergedRulesAnswerAsTheRulesDoOneByOne) {
  const std::vector<std::string> names = ShortNames();
  std::mt19937 chance(1);
  const Principal principal{{"user:0", "user:1"}, "", false};
  for (int round = 0; round < 200; ++round) {
    std::vector<Rule> listed(chance() % 8);
    for (Rule& rule : listed) {
      const bool is_wide = chance() % 4 == 0;
      for (int i = is_wide ? 30 : 2; i > 0; --i) {
        rule.identities.push_back("user:" + std::to_string(chance() % (is_wide ? 40 : 4)));
        const std::string& stem = names[chance() % names.size()];
        rule.keys.push_back(*KeyPattern::Parse(stem.empty() || chance() % 2 ? stem + "*" : stem));
      }
      rule.rights = Rights(chance());
    }
    const Rules rules(listed);
    const Grants grants = rules.For(principal);
    std::optional<std::string> next_readable;
    for (auto name = names.rbegin(); name != names.rend(); ++name) {
      for (const Right right : {Right::kSign, Right::kRead}) {
        for (const std::string& asked : {*name, *name + '\0', *name + '\xff'}) {
          ASSERT_EQ(grants.Allow(right, asked), SomeRuleAllows(listed, principal, right, asked));
        }
      }
      if (grants.Allow(Right::kRead, *name)) next_readable = *name;
      ASSERT_EQ(grants.FirstReadable(*name), next_readable) << round << " " << *name;
    }
  }
}

TEST(RulesTest, TenThousandRulesKeepTheirOwnKeys) {
  std::vector<Rule> listed;
  for (int i = 0; i < 10'000; ++i) {
    const std::string number = std::to_string(i);
    listed.push_back({{"group:1", "user:" + number},
                      {*KeyPattern::Parse(number + "/*")},
                      Rights().set(),
                      std::nullopt});
  }
  const Rules rules(listed);
  EXPECT_TRUE(rules.For({{"group:1"}, "", false}).Allow(Right::kSign, "9999/k"));
  EXPECT_FALSE(rules.For({{"group:1"}, "", false}).Allow(Right::kSign, "10000/k"));
  EXPECT_TRUE(rules.For({{"user:7"}, "", false}).Allow(Right::kSign, "7/k"));
  EXPECT_FALSE(rules.For({{"user:7"}, "", false}).Allow(Right::kSign, "77/k"));
}

}  // namespace
}  // namespace mortise::server
