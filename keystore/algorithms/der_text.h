// DER, PEM and base64 as strings, for what is public.
#pragma once

#include <string>
#include <string_view>

#include "core/encoding/base64.h"
#include "core/encoding/der.h"
#include "core/encoding/oid.h"
#include "core/encoding/pem.h"

namespace mortise::keystore {

// A tag and a length, and a byte of padding if the element is a number.
inline constexpr std::size_t kLongestDerHeader = 8;

inline std::string Der(core::DerTag tag, std::string_view contents) {
  std::string element(contents.size() + kLongestDerHeader, '\0');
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

inline std::string Base64Url(core::ByteView bytes) {
  std::string text(core::Base64Size(bytes.size(), core::Base64::kUrl), '\0');
  core::EncodeBase64(bytes, core::AsMutableBytes(text), core::Base64::kUrl);
  return text;
}

}  // namespace mortise::keystore
