#include "absl/functional/bind_front.h"
#include "keystore/services/keys/token_view.h"
#include "server/dispatch/call.h"
#include "server/services/services.h"

namespace mortise::server {

void AddTokenService(Router& router, keystore::KeyStore& store) {
  const auto keyring = std::ref(store.keyring());
  router.Add<v1::FindTokenKeysRequest, v1::FindTokenKeysResponse>(
      absl::bind_front(keystore::FindTokenKeys, keyring),
      [](Call& /*call*/, const v1::FindTokenKeysRequest& request) {
        return request.key().name().empty() && request.id().empty() ? Queue::kBulk : Queue::kRead;
      });
  router.Add<v1::KeepSessionKeyRequest, v1::KeepSessionKeyResponse>(
      absl::bind_front(keystore::KeepSessionKey, keyring), Queue::kDisk);
}

}  // namespace mortise::server
