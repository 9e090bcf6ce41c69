#include "absl/functional/bind_front.h"
#include "keystore/algorithms/algorithm.h"
#include "server/dispatch/call.h"
#include "server/services/services.h"

namespace mortise::server {
namespace {

using keystore::KeyManager;

bool IsSlowToGenerate(std::string_view algorithm) {
  const absl::StatusOr<const keystore::Algorithm*> found = keystore::FindAlgorithm(algorithm);
  return found.ok() && (*found)->slow_generation;
}

Lane LaneToCreate(Call& call, const v1::CreateKeyRequest& request) {
  if (!call.May(keystore::Right::kCreate, request.name())) return Lane::kRead;
  return IsSlowToGenerate(request.algorithm()) ? Lane::kBackground : Lane::kDisk;
}

// Only the store knows whether the key is slow to generate, and asking may wait for the disk.
absl::Status Rotate(KeyManager& keys, Call& call, const v1::RotateKeyRequest& request,
                    v1::RotateKeyResponse& response) {
  if (call.lane() != Lane::kBackground && call.May(keystore::Right::kRotate, request.name())) {
    keystore::TrustedCaller daemon;
    v1::GetKeyRequest query;
    query.set_name(request.name());
    v1::GetKeyResponse found;
    if (keys.GetKey(daemon, query, found).ok() && IsSlowToGenerate(found.key().algorithm())) {
      call.set_lane(Lane::kBackground);
      return absl::OkStatus();
    }
  }
  return keys.RotateKey(call, request, response);
}

}  // namespace

void AddKeyService(Router& router, keystore::KeyStore& store) {
  KeyManager& keys = store.keys();
  router.Add(keys, &KeyManager::CreateKey, LaneToCreate);
  router.Add(keys, &KeyManager::ImportKey, Lane::kDisk);
  router.Add<v1::RotateKeyRequest, v1::RotateKeyResponse>(absl::bind_front(Rotate, std::ref(keys)),
                                                          Lane::kDisk);
  router.Add(keys, &KeyManager::SetPrimaryVersion, Lane::kDisk);
  router.Add(keys, &KeyManager::UpdateKey, Lane::kDisk);
  router.Add(keys, &KeyManager::SetVersionState, Lane::kDisk);
  router.Add(keys, &KeyManager::DeleteKey, Lane::kDisk);
  router.Add(keys, &KeyManager::GetKey, Lane::kRead);
  router.Add(keys, &KeyManager::GetPublicKey, Lane::kRead);
  router.Add(keys, &KeyManager::ListKeys, Lane::kBulk);
  router.Add(keys, &KeyManager::ListKeyVersions, Lane::kBulk);
  router.Add(keys, &KeyManager::ListAlgorithms);
}

}  // namespace mortise::server
