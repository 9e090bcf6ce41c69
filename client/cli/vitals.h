// What the dashboard shows, worked out from the daemon's metrics for a terminal.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "client/command/text.h"
#include "mortise/v1/metrics.pb.h"

namespace mortise::cli {

// A line for each thing that can need attention.
std::vector<Row> VitalSigns(const v1::GetMetricsResponse& metrics);

// What one kind of call has come to. Batched operations count with their single call.
struct Traffic {
  double done = 0;
  double failed = 0;
  double refused = 0;                  // Of those: for want of a right, or of room.
  std::map<double, double> latencies;  // How many calls took at most so many seconds.

  // The bucket's upper bound, or NaN without a call.
  double Quantile(double fraction) const;
};

// By operation and algorithm: what has happened between two readings. `before` may be empty.
using TrafficTable = std::map<std::pair<std::string, std::string>, Traffic>;
TrafficTable TrafficBetween(const v1::GetMetricsResponse& before,
                            const v1::GetMetricsResponse& after);

// Who is taking what. The daemon reports only the largest holders of each resource.
struct Shares {
  struct Caller {
    double work_seconds = 0;
    std::map<std::string, std::int64_t> holds;  // By resource.
  };

  std::map<std::string, Caller> callers;
  std::map<std::string, std::int64_t> refusals;  // By resource.
};
Shares SharesOf(const v1::GetMetricsResponse& metrics);

}  // namespace mortise::cli
