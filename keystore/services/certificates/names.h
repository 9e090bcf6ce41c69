// The names in a certificate, from the text that people write to DER.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace mortise::keystore {

// A Name, from RFC 4514's "CN=gw-17,O=Acme", which lists the most specific part first, or from
// OpenSSL's "/O=Acme/CN=gw-17", which lists it last. Empty text gives the empty Name.
absl::StatusOr<std::string> EncodeSubject(std::string_view text);

// A GeneralName, from "dns:NAME", "ip:ADDRESS", "uri:URI" or "email:ADDRESS".
absl::StatusOr<std::string> EncodeAltName(std::string_view text);

}  // namespace mortise::keystore
