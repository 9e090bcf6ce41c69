// DER and PEM as strings, for what is public and small.
#pragma once

#include <string>
#include <string_view>

#include "core/encoding/der.h"
#include "core/encoding/oid.h"
#include "core/encoding/pem.h"

namespace mortise::keystore {

inline std::string Der(core::DerTag tag, std::string_view contents) {
  constexpr std::size_t kLongestHeader = 8;
  std::string element(contents.size() + kLongestHeader, '\0');
  core::DerWriter writer(core::AsMutableBytes(element));
  writer.Write(tag, core::AsBytes(contents));
  element.resize(writer.Finish().value().size());
  return element;
}

inline std::string DerSequence(std::string_view contents) {
  return Der(core::DerTag::kSequence, contents);
}

// `dotted` is well formed.
inline std::string DerOid(std::string_view dotted) {
  return Der(core::DerTag::kOid, core::AsText(core::OidFromText(dotted).value()));
}

// Of whole bytes.
inline std::string DerBitString(std::string_view bytes) {
  return Der(core::DerTag::kBitString, std::string(1, '\0').append(bytes));
}

inline std::string Pem(std::string_view label, std::string_view der) {
  std::string pem(core::PemSize(label, der.size()), '\0');
  core::WritePem(label, core::AsBytes(der), core::AsMutableBytes(pem));
  return pem;
}

}  // namespace mortise::keystore
