// The names that the TLS code of this folder gives to OpenSSL's objects.
#pragma once

#include "common/openssl.h"

namespace mortise::server::x509 {

using openssl::Certificates;
using openssl::Crls;
using openssl::Owned;

}  // namespace mortise::server::x509
