// The messages of SealService, BackupService and MetricsService, for Client::Call.
#pragma once

#include "client/rpcs.h"
#include "mortise/v1/backup.pb.h"
#include "mortise/v1/metrics.pb.h"
#include "mortise/v1/seal.pb.h"
