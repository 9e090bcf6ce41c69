// Who may do what to which keys.
#pragma once

#include <bitset>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "keystore/base/caller.h"
#include "server/access/identity.h"

namespace mortise::server {

using Rights = std::bitset<keystore::kRightNames.size()>;

// A key's exact name, or a prefix followed by "*".
class KeyPattern {
 public:
  static absl::StatusOr<KeyPattern> Parse(std::string_view text);

  bool Matches(std::string_view name) const {
    return (is_prefix_ ? name.substr(0, stem_.size()) : name) == stem_;
  }

 private:
  KeyPattern(std::string_view stem, bool is_prefix) : stem_(stem), is_prefix_(is_prefix) {}

  std::string stem_;
  bool is_prefix_;
};

absl::StatusOr<keystore::Right> ParseRight(std::string_view text);

struct Rule {
  static constexpr std::size_t kMaxRate = 10'000'000;

  std::vector<std::string> identities;
  std::vector<KeyPattern> keys;
  Rights rights;
  std::optional<std::size_t> rate;  // In place of limits.rate.
};

// What the rules give one principal. It points into the Rules that it came from.
class Grants {
 public:
  // Whether the principal may make the calls that use no stored key.
  bool known() const { return owner_ || !rules_.empty(); }
  bool Allow(keystore::Right right, std::string_view key_name) const;
  // Operations a second, or 0 for no limit.
  std::size_t rate() const { return rate_; }

 private:
  friend class Rules;

  std::size_t rate_ = 0;
  bool owner_ = false;
  absl::InlinedVector<const Rule*, 8> rules_;
};

class Rules {
 public:
  explicit Rules(std::vector<Rule> rules = {}, std::size_t default_rate = 0);

  std::size_t size() const { return rules_.size(); }
  Grants For(const Principal& principal) const;

 private:
  std::vector<Rule> rules_;
  std::size_t default_rate_;
  std::unordered_map<std::string, std::vector<std::size_t>> by_identity_;
};

}  // namespace mortise::server
