#include <algorithm>

#include "keystore/algorithms/algorithm.h"
#include "server/dispatch/call.h"
#include "server/services/batch.h"
#include "server/services/services.h"

namespace mortise::server {
namespace {

using keystore::KeyOperations;
using keystore::Right;

// Chooses the lane of an operation on a stored key.
struct LaneByKey {
  template <class Request>
  Lane operator()(Call& call, const Request& request) const {
    if constexpr (std::is_same_v<Request, v1::AgreeRequest>) {
      if (!request.store_as().empty()) return Lane::kDisk;
    }
    // A caller without the right must not learn from the wait whether the key is in use.
    if (!request.has_key() || !call.May(right, request.key().name())) return Lane::kFast;
    const keystore::Algorithm* cached = operations.CachedAlgorithm(request.key());
    if (cached == nullptr) return Lane::kRead;
    if (cached->slow_use) return Lane::kBulk;
    // What is slow to generate is RSA, whose private operations take milliseconds too.
    const bool is_private =
        right == Right::kSign || right == Right::kDecrypt || right == Right::kRewrap;
    return is_private && cached->slow_generation ? Lane::kBulk : Lane::kFast;
  }

  const KeyOperations& operations;
  Right right;
};

template <class Request, class Response>
void AddBatch(Router& router, keystore::KeyStore& store) {
  const BatchRunner runner(router, store.operations());
  // See Call::BeginCatchingUp.
  const Lane quickest = store.GetStats().shared ? Lane::kBulk : Lane::kFast;
  Method& method = router.Add<Request, Response>(
      [runner](Call& call, const Request& request, Response& response) {
        return runner.Run(call, request, request.operations(), *response.mutable_results());
      },
      [runner, quickest](Call& call, const Request& request) {
        return std::max(quickest, runner.ChooseLane(call, request.operations()));
      });
  method.count_operations = [](const Message& request) {
    return static_cast<const Request&>(request).operations_size();
  };
}

}  // namespace

void AddCryptoService(Router& router, keystore::KeyStore& store) {
  KeyOperations& operations = store.operations();
  router.Add(operations, &KeyOperations::Sign, LaneByKey{operations, Right::kSign});
  router.Add(operations, &KeyOperations::Verify, LaneByKey{operations, Right::kVerify});
  router.Add(operations, &KeyOperations::Agree, LaneByKey{operations, Right::kAgree});
  router.Add(operations, &KeyOperations::Encrypt, LaneByKey{operations, Right::kEncrypt});
  router.Add(operations, &KeyOperations::Decrypt, LaneByKey{operations, Right::kDecrypt});
  router.Add(operations, &KeyOperations::Mac, LaneByKey{operations, Right::kMac});
  router.Add(operations, &KeyOperations::VerifyMac, LaneByKey{operations, Right::kVerifyMac});
  router.Add(operations, &KeyOperations::DeriveKey, Lane::kDisk);
  router.Add(operations, &KeyOperations::GenerateDataKey, LaneByKey{operations, Right::kDataKey});
  router.Add(operations, &KeyOperations::Rewrap, LaneByKey{operations, Right::kRewrap});
  router.Add(operations, &KeyOperations::GenerateRandom);
  AddBatch<v1::BatchRequest, v1::BatchResponse>(router, store);
  AddBatch<v1::PipelineRequest, v1::PipelineResponse>(router, store);
}

}  // namespace mortise::server
