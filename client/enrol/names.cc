#include "client/enrol/names.h"

#include <arpa/inet.h>

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "client/enrol/certificates.h"

namespace mortise::enrol {
namespace {

std::string BytesOf(const ASN1_STRING* value) {
  const unsigned char* const bytes = ASN1_STRING_get0_data(value);
  return {bytes, bytes + ASN1_STRING_length(value)};
}

std::string Utf8Of(const ASN1_STRING* value) {
  unsigned char* bytes = nullptr;
  const int size = ASN1_STRING_to_UTF8(&bytes, value);
  std::string text = size < 0 ? BytesOf(value) : std::string(bytes, bytes + size);
  OPENSSL_free(bytes);
  return text;
}

// Empty for a kind that Names does not hold.
std::string AltNameText(const GENERAL_NAME& name) {
  if (name.type == GEN_DNS) return "dns:" + BytesOf(name.d.dNSName);
  if (name.type == GEN_URI) return "uri:" + BytesOf(name.d.uniformResourceIdentifier);
  if (name.type == GEN_EMAIL) return "email:" + BytesOf(name.d.rfc822Name);
  if (name.type != GEN_IPADD) return "";
  const std::string address = BytesOf(name.d.iPAddress);
  if (address.size() != 4 && address.size() != 16) return "";
  char text[INET6_ADDRSTRLEN] = {};
  inet_ntop(address.size() == 4 ? AF_INET : AF_INET6, address.data(), text, sizeof text);
  return absl::StrCat("ip:", text);
}

Names NamesFrom(const X509_NAME* subject, const STACK_OF(X509_EXTENSION) * extensions) {
  Names names;
  names.subject = NameText(subject);
  std::vector<std::string> common_names;
  for (int i = 0; i < X509_NAME_entry_count(subject); ++i) {
    const X509_NAME_ENTRY* const entry = X509_NAME_get_entry(subject, i);
    const ASN1_OBJECT* const type = X509_NAME_ENTRY_get_object(entry);
    const std::string value = Utf8Of(X509_NAME_ENTRY_get_data(entry));
    char oid[128] = {};
    OBJ_obj2txt(oid, sizeof oid, type, /*no_name=*/1);
    names.attributes.insert(absl::StrCat(oid, "=", absl::AsciiStrToLower(value)));
    if (OBJ_obj2nid(type) == NID_commonName) common_names.push_back(value);
  }
  if (common_names.size() == 1) names.common_name = common_names.front();

  const openssl::Owned<GENERAL_NAMES> alt_names(static_cast<GENERAL_NAMES*>(
      X509V3_get_d2i(extensions, NID_subject_alt_name, nullptr, nullptr)));
  for (int i = 0; i < sk_GENERAL_NAME_num(alt_names.get()); ++i) {
    const GENERAL_NAME& name = *sk_GENERAL_NAME_value(alt_names.get(), i);
    const std::string text = AltNameText(name);
    if (text.empty()) continue;
    if (names.alt_names.insert(name.type == GEN_DNS ? absl::AsciiStrToLower(text) : text).second) {
      names.alt_names_as_written.push_back(text);
    }
  }
  return names;
}

}  // namespace

std::string NameText(const X509_NAME* name) {
  const openssl::Owned<BIO> out(BIO_new(BIO_s_mem()));
  X509_NAME_print_ex(out.get(), name, 0, XN_FLAG_RFC2253 & ~ASN1_STRFLGS_ESC_MSB);
  return TextIn(out);
}

Names Names::Of(X509* certificate) {
  return NamesFrom(X509_get_subject_name(certificate), X509_get0_extensions(certificate));
}

Names Names::Of(X509_REQ* csr) {
  STACK_OF(X509_EXTENSION)* const extensions = X509_REQ_get_extensions(csr);
  Names names = NamesFrom(X509_REQ_get_subject_name(csr), extensions);
  sk_X509_EXTENSION_pop_free(extensions, X509_EXTENSION_free);
  return names;
}

bool Names::Cover(const Names& wanted) const {
  const auto includes = [](const auto& all, const auto& some) {
    return std::includes(all.begin(), all.end(), some.begin(), some.end());
  };
  return includes(attributes, wanted.attributes) && includes(alt_names, wanted.alt_names) &&
         (wanted.common_name.empty() || !common_name.empty());
}

// A slash in a value could be taken for a separator.
std::string Names::EscapedSubject() const { return absl::StrReplaceAll(subject, {{"/", "\\/"}}); }

std::string Names::Text() const {
  if (alt_names.empty()) return absl::StrCat("\"", subject, "\"");
  return absl::StrCat("\"", subject, "\" with ", absl::StrJoin(alt_names, ", "));
}

}  // namespace mortise::enrol
