// UpdateKey's field mask, and the rule that a policy only tightens.
#pragma once

#include "absl/status/status.h"
#include "keystore/records/records.pb.h"

namespace mortise::keystore {

// Copies the masked fields to the key. After an error the key is to be thrown away.
absl::Status ApplyUpdate(const v1::UpdateKeyRequest& request, stored::Key& key);

// Whether all that the request does is to switch deletion protection off.
bool OnlyUnprotects(const v1::UpdateKeyRequest& request);

}  // namespace mortise::keystore
