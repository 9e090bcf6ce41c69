// The names that a certificate bears, or that a request asks for.
#pragma once

#include <openssl/x509.h>

#include <set>
#include <string>
#include <vector>

namespace mortise::enrol {

// As in RFC 4514.
std::string NameText(const X509_NAME* name);

struct Names {
  static Names Of(X509* certificate);
  static Names Of(X509_REQ* csr);

  // It has every one of `wanted`, and no other common name than they have. A CA may add the rest.
  bool Cover(const Names& wanted) const;
  // The subject, as the daemon's requests take it.
  std::string EscapedSubject() const;
  // For messages.
  std::string Text() const;

  std::string subject;
  // Empty unless the subject has exactly one.
  std::string common_name;
  // The subject's, each as "OID=value" in lower case.
  std::multiset<std::string> attributes;
  // Those of the four kinds that CreateCsr takes, as it takes them.
  std::set<std::string> alt_names;
  // The same, in their own order and letter case.
  std::vector<std::string> alt_names_as_written;
};

}  // namespace mortise::enrol
