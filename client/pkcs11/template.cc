#include "client/pkcs11/template.h"

#include <algorithm>
#include <cstring>

namespace mortise::pkcs11 {
namespace {

template <class T>
T ReadScalar(const CK_ATTRIBUTE& attribute) {
  if (attribute.ulValueLen != sizeof(T)) Refuse(CKR_ATTRIBUTE_VALUE_INVALID);
  T scalar;
  std::memcpy(&scalar, attribute.pValue, sizeof scalar);
  return scalar;
}

[[noreturn]] void RefuseAsMissing(const char* name) {
  Refuse(CKR_TEMPLATE_INCOMPLETE, std::string("the template needs ") + name);
}

}  // namespace

Template::Template(const CK_ATTRIBUTE* attributes, CK_ULONG size) {
  if (size != 0) attributes_.assign(&Required(attributes), attributes + size);
  for (const CK_ATTRIBUTE& attribute : attributes_) {
    if (attribute.pValue == nullptr && attribute.ulValueLen != 0) {
      Refuse(CKR_ATTRIBUTE_VALUE_INVALID);
    }
  }
}

Template Template::With(const Template& other) const {
  Template both = *this;
  both.attributes_.insert(both.attributes_.end(), other.all().begin(), other.all().end());
  return both;
}

const CK_ATTRIBUTE* Template::Find(CK_ATTRIBUTE_TYPE type) const {
  for (const CK_ATTRIBUTE& attribute : attributes_) {
    if (attribute.type == type) return &attribute;
  }
  return nullptr;
}

ByteView Template::Data(CK_ATTRIBUTE_TYPE type) const {
  const CK_ATTRIBUTE* found = Find(type);
  return found != nullptr ? DataOf(*found) : ByteView();
}

std::optional<bool> Template::Flag(CK_ATTRIBUTE_TYPE type) const {
  const CK_ATTRIBUTE* found = Find(type);
  if (found == nullptr) return std::nullopt;
  return ReadScalar<CK_BBOOL>(*found) != CK_FALSE;
}

bool Template::Denies(CK_ATTRIBUTE_TYPE type) const {
  return std::any_of(attributes_.begin(), attributes_.end(), [&](const CK_ATTRIBUTE& attribute) {
    return attribute.type == type && ReadScalar<CK_BBOOL>(attribute) == CK_FALSE;
  });
}

std::optional<CK_ULONG> Template::Number(CK_ATTRIBUTE_TYPE type) const {
  const CK_ATTRIBUTE* found = Find(type);
  if (found == nullptr) return std::nullopt;
  return ReadScalar<CK_ULONG>(*found);
}

ByteView Template::RequiredData(CK_ATTRIBUTE_TYPE type, const char* name) const {
  const ByteView data = Data(type);
  if (data.empty()) RefuseAsMissing(name);
  return data;
}

CK_ULONG Template::RequiredNumber(CK_ATTRIBUTE_TYPE type, const char* name) const {
  const std::optional<CK_ULONG> number = Number(type);
  if (!number) RefuseAsMissing(name);
  return *number;
}

}  // namespace mortise::pkcs11
