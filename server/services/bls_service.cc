#include "keystore/services/operations/bls_operations.h"
#include "server/dispatch/call.h"
#include "server/services/services.h"

namespace mortise::server {
namespace {

// A check for many signers takes seconds on a small gateway.
Lane LaneToVerifyAggregate(Call& /*call*/, const v1::VerifyAggregateRequest& request) {
  constexpr int kFewSigners = 64;
  return request.signers_size() <= kFewSigners ? Lane::kBulk : Lane::kBackground;
}

}  // namespace

void AddBlsService(Router& router, keystore::KeyStore& store) {
  using keystore::BlsOperations;
  BlsOperations& bls = store.bls();
  router.Add(bls, &BlsOperations::ProvePossession, Lane::kBulk);
  router.Add(bls, &BlsOperations::VerifyPossession, Lane::kBulk);
  router.Add(bls, &BlsOperations::AggregateSignatures, Lane::kBulk);
  router.Add(bls, &BlsOperations::VerifyAggregate, LaneToVerifyAggregate);
}

}  // namespace mortise::server
