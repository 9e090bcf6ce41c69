#include "client/cli/audit_search.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "common/unset_clock.h"

namespace mortise::cli {
namespace {

// A day stands for its first moment, or with `end_of_day` for its last.
std::optional<absl::Time> ParseMoment(const std::string& text, bool end_of_day) {
  if (const std::optional<absl::Duration> ago = ParseDuration(text)) return absl::Now() - *ago;
  absl::Time time;
  if (absl::ParseTime(absl::RFC3339_full, text, &time, nullptr)) return time;
  if (!absl::ParseTime("%E4Y-%m-%d", text, &time, nullptr)) return std::nullopt;
  return end_of_day ? time + absl::Hours(24) - absl::Nanoseconds(1) : time;
}

Parameter MomentParameter(const char* name, const char* help) {
  return {name, "WHEN", help, [](const std::string& value) -> std::string {
            if (ParseMoment(value, false)) return "";
            return "a time ago such as 7d, a day such as 2027-03-02, or 2027-03-02T09:14:00Z";
          }};
}

// Empty if it has no such text.
std::string TextMember(const Json& object, const char* name) {
  const auto member = object.find(name);
  return member != object.end() && member->is_string() ? member->get<std::string>() : "";
}

// The line's own key, and any other that its call named: a wrapping key, or a key that it made.
std::vector<std::string> KeysOfLine(const Json& line) {
  std::vector<std::string> names = {TextMember(line, "key")};
  for (const char* side : {"request", "result"}) {
    const auto fields = line.find(side);
    if (fields == line.end() || !fields->is_object()) continue;
    for (const char* member : {"store_as", "realm", "name_in_backup"}) {
      names.push_back(TextMember(*fields, member));
    }
    for (const auto& field : fields->items()) {
      if (absl::EndsWith(field.key(), "key") || field.key() == "realm") {
        names.push_back(TextMember(field.value(), "name"));
      }
    }
  }
  return names;
}

// As in an access rule: exact, or a prefix and "*".
bool MatchesPattern(absl::string_view pattern, const std::string& text) {
  if (text.empty()) return false;
  return absl::ConsumeSuffix(&pattern, "*") ? absl::StartsWith(text, pattern) : text == pattern;
}

// The log has each byte that is not printable ASCII as \xNN.
std::string AsLogged(const std::string& text) {
  std::string logged;
  for (const unsigned char c : text) {
    logged += absl::ascii_isprint(c) ? std::string(1, static_cast<char>(c))
                                     : absl::StrCat("\\x", absl::Hex(c, absl::kZeroPad2));
  }
  return logged;
}

bool MatchesOutcome(const std::string& wanted, const std::string& outcome) {
  if (!absl::EqualsIgnoreCase(wanted, "failed")) {
    return absl::EqualsIgnoreCase(absl::StrReplaceAll(wanted, {{"-", "_"}}), outcome);
  }
  return !outcome.empty() && outcome != "OK" && outcome != "UNCHANGED" && outcome != "BEGUN";
}

template <class Test>
bool IsWanted(const std::vector<std::string>& values, const Test& test) {
  return values.empty() || std::any_of(values.begin(), values.end(), test);
}

}  // namespace

Parameters AuditSearch::FilterParameters() {
  return {Repeated(Text("--key", "KEY", "Only lines about this key, or a prefix ending in *")),
          Repeated(Text("--caller", "WHO", "Only this caller's, such as user:ada, ada or dns:*")),
          Repeated(Text("--event", "NAME", "Only this call or event, such as RotateKey")),
          Repeated(Text("--outcome", "NAME", "ok, failed, or a reason such as PERMISSION_DENIED")),
          MomentParameter("--since", "From so long ago (7d), this day in UTC, or an RFC 3339 time"),
          MomentParameter("--until", "Up to then; a day is included whole")};
}

absl::StatusOr<AuditSearch> AuditSearch::Of(const Arguments& arguments) {
  AuditSearch search;
  for (const Parameter& parameter : FilterParameters()) {
    for (const std::string& value : arguments.All(parameter.name)) {
      if (value.empty()) return absl::InvalidArgumentError(parameter.name + " is empty");
      search.has_filter_ = true;
    }
  }
  search.keys_ = arguments.All("--key");
  for (const std::string& who : arguments.All("--caller")) search.callers_.push_back(AsLogged(who));
  search.events_ = arguments.All("--event");
  search.outcomes_ = arguments.All("--outcome");
  for (const auto& [name, bound] :
       {std::pair("--since", &search.since_), std::pair("--until", &search.until_)}) {
    if (!arguments.Has(name)) continue;
    if (ParseDuration(arguments.Text(name)) && !IsClockSet(absl::Now())) {
      return absl::FailedPreconditionError(
          absl::StrCat("this machine's clock is not set: give ", name, " a date"));
    }
    *bound = *ParseMoment(arguments.Text(name), /*end_of_day=*/bound == &search.until_);
  }
  if (search.since_ > search.until_) return absl::InvalidArgumentError("--since is after --until");
  return search;
}

bool AuditSearch::PassesAllButTime(const Json& line) const {
  const std::string who = TextMember(line, "who");
  const std::string without_type = who.substr(who.find(':') + 1);
  const auto is_caller = [&](const std::string& wanted) {
    return MatchesPattern(wanted, who) || MatchesPattern(wanted, without_type);
  };
  const auto is_event = [&](const std::string& wanted) {
    return absl::EqualsIgnoreCase(wanted, TextMember(line, "event"));
  };
  const auto is_outcome = [&](const std::string& wanted) {
    return MatchesOutcome(wanted, TextMember(line, "outcome"));
  };
  const auto is_key = [&](const std::string& wanted) {
    return IsWanted(KeysOfLine(line), [&](auto& name) { return MatchesPattern(wanted, name); });
  };
  return IsWanted(callers_, is_caller) && IsWanted(events_, is_event) &&
         IsWanted(outcomes_, is_outcome) && IsWanted(keys_, is_key);
}

void AuditSearch::Add(const std::string& line) {
  const Json parsed = Json::parse(line, nullptr, /*allow_exceptions=*/false);
  absl::Time time;
  if (!absl::ParseTime(absl::RFC3339_full, TextMember(parsed, "time"), &time, nullptr)) {
    ++unreadable_;
    return;
  }
  if (const std::string outcome = TextMember(parsed, "outcome"); !outcome.empty()) {
    seen_outcomes_.insert(outcome);
  }
  if (!IsClockSet(time)) {
    if (PassesAllButTime(parsed)) undated_.push_back(line);
    return;
  }
  SettleUndated(time);
  last_date_ = time;
  if (time >= since_ && time <= until_ && PassesAllButTime(parsed)) {
    this_log_.push_back({time, line});
  }
}

// They are shown if they may have been written within the range.
void AuditSearch::SettleUndated(absl::Time next) {
  if (next >= since_ && last_date_ <= until_) {
    for (std::string& line : undated_) this_log_.push_back({last_date_, std::move(line)});
  }
  undated_.clear();
}

void AuditSearch::EndLog() {
  SettleUndated(absl::InfiniteFuture());
  last_date_ = absl::InfinitePast();
  // Not std::merge, which needs sorted ranges: a clock may have gone back.
  std::vector<Match> merged;
  auto earlier = earlier_logs_.begin();
  for (Match& match : this_log_) {
    for (; earlier != earlier_logs_.end() && earlier->time <= match.time; ++earlier) {
      merged.push_back(std::move(*earlier));
    }
    merged.push_back(std::move(match));
  }
  merged.insert(merged.end(), std::make_move_iterator(earlier),
                std::make_move_iterator(earlier_logs_.end()));
  earlier_logs_ = std::move(merged);
  this_log_.clear();
}

void AuditSearch::PrintMatches() const {
  for (const Match& match : earlier_logs_) Print(Printable(match.line));
  if (earlier_logs_.empty()) Note("No line matches.");
  // A guess at an outcome's name must not pass for proof that nothing happened.
  if (earlier_logs_.empty() && !outcomes_.empty() && !seen_outcomes_.empty()) {
    Note("The outcomes in the log are " + Printable(absl::StrJoin(seen_outcomes_, ", ")) + ".");
  }
  if (unreadable_ != 0) {
    Note(absl::StrCat("Lines that could not be read, and so were not searched: ", unreadable_,
                      ". Run 'mortise audit verify'."));
  }
}

}  // namespace mortise::cli
