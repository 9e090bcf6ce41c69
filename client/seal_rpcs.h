// The rows of the table of calls for SealService, BackupService and MetricsService.
#pragma once

#include "client/rpcs.h"
#include "mortise/v1/backup.pb.h"
#include "mortise/v1/metrics.pb.h"
#include "mortise/v1/seal.pb.h"

namespace mortise::client {

MORTISE_RPC(SealService, GetStatus, kRepeatable, kQuick);
MORTISE_RPC(SealService, Seal, kRepeatable, kSlow);
MORTISE_RPC(SealService, Unseal, kOnce, kSlow);
MORTISE_RPC(SealService, ListProtectors, kRepeatable, kSlow);
MORTISE_RPC(SealService, AddProtector, kOnce, kSlow);
MORTISE_RPC(SealService, RemoveProtector, kOnce, kSlow);
MORTISE_RPC(SealService, RotateRootKey, kOnce, kSlow);

MORTISE_RPC(BackupService, BeginBackup, kOnce, kSlow);
MORTISE_RPC(BackupService, ReadBackup, kRepeatable, kSlow);

MORTISE_RPC(MetricsService, GetMetrics, kRepeatable, kQuick);

}  // namespace mortise::client
