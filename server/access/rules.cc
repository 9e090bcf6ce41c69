#include "server/access/rules.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "keystore/base/limits.h"
#include "server/base/reasons.h"
#include "server/base/suggest.h"

namespace mortise::server {

absl::StatusOr<KeyPattern> KeyPattern::Parse(std::string_view text) {
  const bool is_prefix = !text.empty() && text.back() == '*';
  const std::string_view stem = text.substr(0, text.size() - (is_prefix ? 1 : 0));
  const auto in_names = [](char c) {
    return absl::ascii_isalnum(c) || std::string_view("._-/").find(c) != std::string_view::npos;
  };
  if (text.empty() || stem.size() > keystore::kMaxKeyNameSize ||
      !std::all_of(stem.begin(), stem.end(), in_names)) {
    return Error(reason::kBadConfig, Quote(text), " matches no key: give a name of up to ",
                 keystore::kMaxKeyNameSize, " of A-Z a-z 0-9 . _ - /, or a prefix ending in *");
  }
  return KeyPattern(stem, is_prefix);
}

absl::StatusOr<keystore::Right> ParseRight(std::string_view text) {
  const auto& names = keystore::kRightNames;
  ASSIGN_OR_RETURN(const std::size_t index, Choose("right", text, {names.begin(), names.end()}));
  return static_cast<keystore::Right>(index);
}

bool Grants::Allow(keystore::Right right, std::string_view key_name) const {
  if (owner_) return true;
  for (const Rule* rule : rules_) {
    if (!rule->rights[static_cast<std::size_t>(right)]) continue;
    for (const KeyPattern& pattern : rule->keys) {
      if (pattern.Matches(key_name)) return true;
    }
  }
  return false;
}

Rules::Rules(std::vector<Rule> rules, std::size_t default_rate)
    : rules_(std::move(rules)), default_rate_(default_rate) {
  for (std::size_t i = 0; i < rules_.size(); ++i) {
    for (const std::string& identity : rules_[i].identities) by_identity_[identity].push_back(i);
  }
}

Grants Rules::For(const Principal& principal) const {
  Grants grants;
  grants.owner_ = principal.owner;
  for (const std::string& identity : principal.identities) {
    const auto found = by_identity_.find(identity);
    if (found == by_identity_.end()) continue;
    for (const std::size_t i : found->second) grants.rules_.push_back(&rules_[i]);
  }
  // Rules only add, so the most generous rate counts.
  std::optional<std::size_t> rate;
  for (const Rule* rule : grants.rules_) {
    if (!rule->rate || rate == 0U) continue;
    rate = *rule->rate == 0 ? 0 : std::max(*rule->rate, rate.value_or(0));
  }
  grants.rate_ = rate.value_or(default_rate_);
  return grants;
}

}  // namespace mortise::server
