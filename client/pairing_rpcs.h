// The messages of MPinService and BlsService, for Client::Call.
#pragma once

#include "client/rpcs.h"
#include "mortise/v1/bls.pb.h"
#include "mortise/v1/mpin.pb.h"
