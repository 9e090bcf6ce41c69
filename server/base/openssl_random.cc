#include "server/base/openssl_random.h"

#include <openssl/rand.h>

#include "core/host/system_random.h"

namespace mortise::server {

// Of OpenSSL 3.0's interfaces, only this deprecated one reaches every library context.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
void MakeOpenSslUseSystemRandom() {
  static RAND_METHOD method{};
  method.bytes = method.pseudorand = [](unsigned char* out, int size) {
    if (size < 0) return 0;
    host::SystemRandom().Fill({out, static_cast<std::size_t>(size)});
    return 1;
  };
  method.status = [] { return 1; };
  RAND_set_rand_method(&method);
}
#pragma GCC diagnostic pop

}  // namespace mortise::server
