#include "keystore/services/operations/bls_operations.h"
#include "server/dispatch/call.h"
#include "server/services/services.h"

namespace mortise::server {
namespace {

// A check for many signers takes seconds on a small gateway.
Queue QueueToVerifyAggregate(Call& /*call*/, const v1::VerifyAggregateRequest& request) {
  constexpr int kFewSigners = 64;
  return request.signers_size() <= kFewSigners ? Queue::kBulk : Queue::kBackground;
}

}  // namespace

void AddBlsService(Router& router, keystore::KeyStore& store) {
  using keystore::BlsOperations;
  BlsOperations& bls = store.bls();
  router.Add(bls, &BlsOperations::ProvePossession, Queue::kBulk);
  router.Add(bls, &BlsOperations::VerifyPossession, Queue::kBulk);
  router.Add(bls, &BlsOperations::AggregateSignatures, Queue::kBulk);
  router.Add(bls, &BlsOperations::VerifyAggregate, QueueToVerifyAggregate);
}

}  // namespace mortise::server
