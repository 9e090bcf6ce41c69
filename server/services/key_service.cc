#include "absl/functional/bind_front.h"
#include "keystore/algorithms/algorithm.h"
#include "server/dispatch/call.h"
#include "server/services/services.h"

namespace mortise::server {
namespace {

using keystore::KeyManager;

bool IsSlowToGenerate(std::string_view algorithm) {
  const absl::StatusOr<const keystore::Algorithm*> found = keystore::FindAlgorithm(algorithm);
  return found.ok() && (*found)->generation_cost == keystore::Cost::kSeconds;
}

Queue QueueToCreate(Call& call, const v1::CreateKeyRequest& request) {
  if (!call.May(keystore::Right::kCreate, request.name())) return Queue::kRead;
  return IsSlowToGenerate(request.algorithm()) ? Queue::kBackground : Queue::kDisk;
}

// Only the store knows whether the key is slow to generate, and asking may wait for the disk.
absl::Status Rotate(KeyManager& keys, Call& call, const v1::RotateKeyRequest& request,
                    v1::RotateKeyResponse& response) {
  if (call.queue() != Queue::kBackground && call.May(keystore::Right::kRotate, request.name())) {
    keystore::TrustedCaller daemon;
    v1::GetKeyRequest query;
    query.set_name(request.name());
    v1::GetKeyResponse found;
    if (keys.GetKey(daemon, query, found).ok() && IsSlowToGenerate(found.key().algorithm())) {
      call.set_queue(Queue::kBackground);
      return absl::OkStatus();
    }
  }
  return keys.RotateKey(call, request, response);
}

}  // namespace

void AddKeyService(Router& router, keystore::KeyStore& store) {
  KeyManager& keys = store.keys();
  router.Add(keys, &KeyManager::CreateKey, QueueToCreate);
  router.Add(keys, &KeyManager::ImportKey, Queue::kDisk);
  router.Add<v1::RotateKeyRequest, v1::RotateKeyResponse>(absl::bind_front(Rotate, std::ref(keys)),
                                                          Queue::kDisk);
  router.Add(keys, &KeyManager::SetPrimaryVersion, Queue::kDisk);
  router.Add(keys, &KeyManager::UpdateKey, Queue::kDisk);
  router.Add(keys, &KeyManager::SetVersionState, Queue::kDisk);
  router.Add(keys, &KeyManager::DeleteKey, Queue::kDisk);
  router.Add(keys, &KeyManager::GetKey, Queue::kRead);
  router.Add(keys, &KeyManager::GetPublicKey, Queue::kRead);
  router.Add(keys, &KeyManager::ListKeys, Queue::kBulk);
  router.Add(keys, &KeyManager::ListKeyVersions, Queue::kBulk);
  router.Add(keys, &KeyManager::ListAlgorithms);
}

}  // namespace mortise::server
