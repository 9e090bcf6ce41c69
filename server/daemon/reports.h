// Each part's metrics. docs/metrics.md lists them; their names never change.
#pragma once

#include "server/metrics/exporter.h"

namespace mortise::keystore {
class KeyStore;
struct Stats;
}  // namespace mortise::keystore

namespace mortise::server {

class Admission;
class Dispatcher;

void ReportCalls(Dispatcher& dispatcher, Report& report);
void ReportAdmission(Admission& admission, Report& report);
void ReportStore(const keystore::Stats& stats, Report& report);
void ReportMPin(keystore::KeyStore& store, Report& report);
void ReportCustody(keystore::KeyStore& store, Report& report);
void ReportProcess(Report& report);

}  // namespace mortise::server
