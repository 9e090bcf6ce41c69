// The calls of mortise.v1.BlsService.
#pragma once

#include "absl/status/status.h"
#include "keystore/base/caller.h"
#include "mortise/v1/bls.pb.h"

namespace mortise::keystore {

class Keyring;

// Of signatures in one sum, and of signers in one check.
inline constexpr int kMaxBlsSigners = 4096;

// Thread-safe. The two calls on aggregates take up to a millisecond for each signer.
class BlsOperations {
 public:
  explicit BlsOperations(Keyring& keyring) : keyring_(keyring) {}

  absl::Status ProvePossession(Caller& caller, const v1::ProvePossessionRequest& request,
                               v1::ProvePossessionResponse& response);
  absl::Status VerifyPossession(Caller& caller, const v1::VerifyPossessionRequest& request,
                                v1::VerifyPossessionResponse& response);
  absl::Status AggregateSignatures(Caller& caller, const v1::AggregateSignaturesRequest& request,
                                   v1::AggregateSignaturesResponse& response);
  absl::Status VerifyAggregate(Caller& caller, const v1::VerifyAggregateRequest& request,
                               v1::VerifyAggregateResponse& response);

 private:
  Keyring& keyring_;
};

}  // namespace mortise::keystore
