// What a key signs about itself: a request for a certificate, or the certificate. Both are DER.
#pragma once

#include <string>

#include "absl/time/time.h"
#include "keystore/algorithms/algorithm.h"

namespace mortise::keystore {

// Both in DER: a Name, and any number of GeneralNames end to end.
struct SubjectNames {
  std::string subject;
  std::string alt_names;

  bool has_subject() const { return subject.size() > 2; }
};

// PKCS#10 (RFC 2986).
absl::StatusOr<std::string> MakeCsr(const KeyMaterial& key, const SubjectNames& names);

// The times lie in the years 1970 to 9999.
absl::StatusOr<std::string> MakeSelfSigned(const KeyMaterial& key, const SubjectNames& names,
                                           absl::Time not_before, absl::Time not_after, bool is_ca);

}  // namespace mortise::keystore
