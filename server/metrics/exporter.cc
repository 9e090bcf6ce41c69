#include "server/metrics/exporter.h"

#include <prometheus/exposer.h>
#include <prometheus/metric_family.h>

#include <map>

#include "server/base/reasons.h"

namespace mortise::server {
namespace {

using prometheus::MetricType;

class Families final : public Report {
 public:
  void Counter(const char* name, const char* help, std::uint64_t value,
               const Labels& labels) override {
    Add(MetricType::Counter, name, help, labels).counter.value = static_cast<double>(value);
  }

  void Histogram(const char* name, const char* help, const std::vector<Bucket>& buckets, double sum,
                 const Labels& labels) override {
    auto& histogram = Add(MetricType::Histogram, name, help, labels).histogram;
    for (const Bucket& bucket : buckets) {
      histogram.bucket.push_back({bucket.cumulative_count, bucket.upper_bound});
    }
    histogram.sample_count = buckets.back().cumulative_count;
    histogram.sample_sum = sum;
  }

  std::vector<prometheus::MetricFamily> Take() {
    std::vector<prometheus::MetricFamily> all;
    all.reserve(families_.size());
    for (auto& [name, family] : families_) all.push_back(std::move(family));
    return all;
  }

 private:
  void RealGauge(const char* name, const char* help, double value, const Labels& labels) override {
    Add(MetricType::Gauge, name, help, labels).gauge.value = value;
  }

  prometheus::ClientMetric& Add(MetricType type, const char* name, const char* help,
                                const Labels& labels) {
    prometheus::MetricFamily& family = families_[name];
    if (family.metric.empty()) family = {Concat("mortise_", name), help, type, {}};
    prometheus::ClientMetric& metric = family.metric.emplace_back();
    for (const auto& [label, value] : labels) metric.label.push_back({label, value});
    return metric;
  }

  std::map<std::string, prometheus::MetricFamily> families_;
};

class Source final : public prometheus::Collectable {
 public:
  explicit Source(std::function<void(Report&)> fill) : fill_(std::move(fill)) {}

  std::vector<prometheus::MetricFamily> Collect() const override {
    Families families;
    fill_(families);
    return families.Take();
  }

 private:
  const std::function<void(Report&)> fill_;
};

}  // namespace

Exporter::Exporter() = default;

// Stopping the HTTP server would wait for up to two seconds, on every restart of the daemon. It is
// left for the end of the process instead, once no scrape is reading from the source.
Exporter::~Exporter() {
  if (exposer_) exposer_->RemoveCollectable(source_);
  [[maybe_unused]] static prometheus::Exposer* volatile left_running;
  left_running = exposer_.release();
}

absl::StatusOr<std::unique_ptr<Exporter>> Exporter::Start(const HostPort& address,
                                                          std::function<void(Report&)> fill) {
  std::unique_ptr<Exporter> exporter(new Exporter);
  ASSIGN_OR_RETURN(exporter->address_, address.Resolve());
  try {
    exporter->exposer_ = std::make_unique<prometheus::Exposer>(
        std::vector<std::string>{"listening_ports", exporter->address_.ToString(), "num_threads",
                                 "2", "request_timeout_ms", "5000"});
  } catch (const std::exception&) {
    return Error(reason::kSystemError, "cannot serve metrics on ", address.ToString(),
                 ": the port is taken, or the address is not this machine's; give --metrics ",
                 "another, or \"off\"");
  }
  exporter->address_.port = exporter->exposer_->GetListeningPorts().at(0);
  exporter->source_ = std::make_shared<Source>(std::move(fill));
  exporter->exposer_->RegisterCollectable(exporter->source_);
  return exporter;
}

}  // namespace mortise::server
