// mortise apply: bringing a store in line with a manifest.
#include <algorithm>
#include <cstdio>
#include <type_traits>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/cli/commands.h"
#include "client/cli/options.h"
#include "client/cli/plan.h"
#include "client/cli/prompt.h"
#include "client/command/json.h"

namespace mortise::cli {
namespace {

constexpr const char* kActionNames[] = {"keep", "create", "import", "update", "conflict"};

absl::Status Prefixed(const std::string& context, const absl::Status& status) {
  return client::Error(status.code(), client::Reason(status),
                       absl::StrCat(context, ": ", status.message()));
}

void PrintPlan(const Arguments& arguments, const std::vector<Step>& plan) {
  std::vector<Row> rows = {{"ACTION", "KEY", "DETAILS"}};
  Json steps = Json::array();
  for (const Step& step : plan) {
    rows.push_back({kActionNames[step.action], step.key, absl::StrJoin(step.details, "; ")});
    steps.push_back(
        {{"action", kActionNames[step.action]}, {"key", step.key}, {"details", step.details}});
  }
  arguments.json() ? PrintJson({{"plan", steps}}) : PrintTable(rows);
  std::fflush(stdout);
}

absl::Status TakeStep(const client::Client& daemon, const Step& step) {
  return std::visit(
      [&](const auto& request) {
        if constexpr (std::is_same_v<decltype(request), const std::monostate&>) {
          return absl::OkStatus();
        } else {
          return daemon.Call(request).status();
        }
      },
      step.request);
}

absl::Status Apply(const Arguments& arguments) {
  const auto say = [&](const std::string& line) {
    if (!arguments.json()) Print(line);
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(const std::vector<WantedKey> manifest, ReadManifest(arguments.Text("MANIFEST")));
  ASSIGN_OR_RETURN(const client::Client daemon, Connect(arguments));
  Planner planner(daemon);
  std::vector<Step> plan;
  std::size_t changes = 0, conflicts = 0;
  for (const WantedKey& wanted : manifest) {
    absl::StatusOr<Step> step = planner.Plan(wanted);
    if (absl::IsUnavailable(step.status())) return step.status();
    if (!step.ok()) return Prefixed(wanted.place, step.status());
    changes += step->action != Step::kKeep ? 1 : 0;
    conflicts += step->action == Step::kConflict ? 1 : 0;
    plan.push_back(*std::move(step));
  }
  PrintPlan(arguments, plan);
  if (conflicts > 0) {
    return absl::FailedPreconditionError(
        "nothing was changed: for each conflict, change the manifest, or give the key a new name");
  }
  if (changes == 0) return say("nothing to change");
  const std::string amount = absl::StrCat(changes, changes == 1 ? " change" : " changes");
  if (arguments.Has("--dry-run")) return say(amount + " to make");
  RETURN_IF_ERROR(Confirm(arguments, "make " + amount));

  std::size_t made = 0;
  for (const Step& step : plan) {
    if (const absl::Status status = TakeStep(daemon, step); !status.ok()) {
      return Prefixed(absl::StrCat(step.place, ": cannot ", kActionNames[step.action], " ",
                                   step.key, ", after ", made, " of ", amount),
                      status);
    }
    made += step.action != Step::kKeep ? 1 : 0;
  }
  return say("made " + amount);
}

}  // namespace

Commands ApplyCommands() {
  return {
      {"apply",
       "Create and update the keys that a TOML manifest lists",
       {Required(Path("MANIFEST", "The manifest; - for standard input")),
        Flag("--dry-run", "Show the plan, and stop"), YesFlag()},
       {R"(printf '[[key]]\nname = "meters"\nalgorithm = "aes256-gcm"\n' > keys.toml)",
        "mortise apply keys.toml --dry-run", "mortise apply keys.toml --yes"},
       Apply,
       "It shows its plan first, never deletes, and is safe to repeat. Each [[key]] has a name "
       "and\n"
       "an algorithm, and may have labels and the policy's settings, such as rotation_period."},
  };
}

}  // namespace mortise::cli
