#include "keystore/custody/custody.h"
#include "server/dispatch/call.h"
#include "server/services/services.h"

namespace mortise::server {
namespace {

absl::Status GetStatusWithVersion(keystore::Custody& custody, Call& call,
                                  const v1::GetStatusRequest& request,
                                  v1::GetStatusResponse& response) {
  response.set_daemon_version(MORTISE_VERSION);
  return custody.GetStatus(call, request, response);
}

}  // namespace

void AddSealService(Router& router, keystore::KeyStore& store) {
  using keystore::Custody;
  Custody& custody = store.custody();
  const auto get_status = [&custody](Call& call, const auto& request, auto& response) {
    return GetStatusWithVersion(custody, call, request, response);
  };
  router.Add<v1::GetStatusRequest, v1::GetStatusResponse>(get_status, Queue::kFast);
  router.Add(custody, &Custody::ListProtectors, Queue::kBackground);
  // A seal must not queue behind the slow work that it is to end.
  router.Add(custody, &Custody::Seal, Queue::kRead);
  router.Add(custody, &Custody::Unseal, Queue::kBackground);
  router.Add(custody, &Custody::AddProtector, Queue::kBackground);
  router.Add(custody, &Custody::RemoveProtector, Queue::kBackground);
  router.Add(custody, &Custody::RotateRootKey, Queue::kDisk);
}

}  // namespace mortise::server
