// The attributes that the host passes in.
#pragma once

#include <optional>
#include <vector>

#include "client/pkcs11/refusal.h"

namespace mortise::pkcs11 {

class Template {
 public:
  Template(const CK_ATTRIBUTE* attributes, CK_ULONG size);
  // A pair is one key, so its two templates are read as one, in which this has the first word.
  Template With(const Template& other) const;

  const std::vector<CK_ATTRIBUTE>& all() const { return attributes_; }

  // Empty if it is absent.
  ByteView Data(CK_ATTRIBUTE_TYPE type) const;
  std::optional<bool> Flag(CK_ATTRIBUTE_TYPE type) const;
  // Whether it is false anywhere. Of two words on a restriction, the stricter counts.
  bool Denies(CK_ATTRIBUTE_TYPE type) const;
  std::optional<CK_ULONG> Number(CK_ATTRIBUTE_TYPE type) const;
  // `name` is for the refusal.
  ByteView RequiredData(CK_ATTRIBUTE_TYPE type, const char* name) const;
  CK_ULONG RequiredNumber(CK_ATTRIBUTE_TYPE type, const char* name) const;

  bool is_on_token() const { return Flag(CKA_TOKEN).value_or(false); }

 private:
  const CK_ATTRIBUTE* Find(CK_ATTRIBUTE_TYPE type) const;

  std::vector<CK_ATTRIBUTE> attributes_;
};

inline ByteView DataOf(const CK_ATTRIBUTE& attribute) {
  return HostBytes(attribute.pValue, attribute.ulValueLen);
}

}  // namespace mortise::pkcs11
