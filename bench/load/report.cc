#include "bench/load/report.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/command/json.h"
#include "client/command/text.h"

namespace mortise::load {
namespace {

using absl::StrCat;
using absl::StrFormat;

constexpr std::pair<const char*, std::uint64_t> kQuantiles[] = {
    {"p50", 500}, {"p99", 990}, {"p99.9", 999}, {"max", 1000}};

double Microseconds(const Outcome& outcome, std::uint64_t thousandths) {
  return std::chrono::duration<double, std::micro>(outcome.latency.PerMille(thousandths)).count();
}

// Of the operations that succeeded.
double Throughput(const Outcome& outcome) {
  const std::uint64_t good =
      outcome.operations - std::min(outcome.operations, outcome.failures.total);
  return good == 0 ? 0 : static_cast<double>(good) / outcome.seconds;
}

std::string Shape(const Settings& settings) {
  std::string shape = StrCat("concurrency ", settings.concurrency, ", ");
  shape += settings.batch == 0 ? "single calls" : StrCat("batches of ", settings.batch);
  if (settings.pipeline != 0) shape += StrCat(" pipelined ", settings.pipeline, " deep");
  return shape + (settings.rate == 0 ? ", closed loop" : StrCat(", ", settings.rate, " ops/s"));
}

}  // namespace

void PrintProgress(const Progress& previous, const Progress& now) {
  const double rate =
      static_cast<double>(now.operations - previous.operations) / (now.seconds - previous.seconds);
  cli::Note(StrFormat("%5.0f s %12d operations %10.0f ops/s %8d errors", now.seconds,
                      now.operations, rate, now.failures));
}

void PrintAsTable(const Settings& settings, const Outcome& outcome) {
  std::string workload = settings.operation;
  if (!settings.algorithm.empty()) workload += ", " + settings.algorithm;
  std::string throughput = StrFormat("%.0f ops/s", Throughput(outcome));
  if (settings.size != 0) {
    workload += StrCat(", ", settings.size, " bytes");
    throughput += StrFormat(", %.2f MB/s", Throughput(outcome) * settings.size / 1e6);
  }
  std::vector<cli::Row> rows = {
      {"workload", workload},
      {"load", Shape(settings)},
      {"operations", StrFormat("%d in %d calls, %.2f s", outcome.operations,
                               outcome.latency.total(), outcome.seconds)},
      {"throughput", throughput}};
  for (const auto& [name, thousandths] : kQuantiles) {
    rows.push_back(
        {StrCat("call ", name), StrFormat("%.3f ms", Microseconds(outcome, thousandths) / 1000)});
  }
  if (outcome.unsent != 0) {
    rows.push_back({"unsent", StrCat(outcome.unsent, " (the rate was not kept)")});
  }
  rows.push_back({"errors", StrCat(outcome.failures.total)});
  for (const auto& [reason, kind] : outcome.failures.by_reason) {
    rows.push_back({"", StrCat(kind.count, " ", reason, ": ", kind.example.message())});
  }
  cli::PrintTable(rows);
}

void PrintAsJson(const Settings& settings, const Outcome& outcome) {
  cli::Json latency, reasons = cli::Json::object();
  for (const auto& [name, thousandths] : kQuantiles) {
    latency[name] = cli::ToTenths(Microseconds(outcome, thousandths));
  }
  for (const auto& [reason, kind] : outcome.failures.by_reason) reasons[reason] = kind.count;
  cli::PrintJson({{"operation", settings.operation},
                  {"algorithm", settings.algorithm},
                  {"size", settings.size},
                  {"concurrency", settings.concurrency},
                  {"connections", settings.connections},
                  {"batch", settings.batch},
                  {"pipeline", settings.pipeline},
                  {"rate", settings.rate},
                  {"seconds", outcome.seconds},
                  {"calls", outcome.latency.total()},
                  {"operations", outcome.operations},
                  {"unsent", outcome.unsent},
                  {"operations_per_second", cli::ToTenths(Throughput(outcome))},
                  {"latency_us", latency},
                  {"errors", outcome.failures.total},
                  {"errors_by_reason", reasons}});
}

}  // namespace mortise::load
