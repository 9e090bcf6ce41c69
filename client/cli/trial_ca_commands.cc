// mortise trial-ca: certificates for trying mutual TLS. OpenSSL makes them, as it will use them.
#include <arpa/inet.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/cli/commands.h"
#include "client/cli/files.h"
#include "client/command/json.h"
#include "client/command/outcome.h"
#include "client/command/text.h"
#include "core/host/status_macros.h"

namespace mortise::cli {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

struct Party {
  std::string stem;  // Of its files' names.
  Owned<EVP_PKEY> key;
  Owned<X509> certificate;
};

using Extensions = std::vector<std::pair<int, std::string>>;

bool IsAddress(const std::string& host) {
  in6_addr address;
  return inet_pton(AF_INET, host.c_str(), &address) == 1 ||
         inet_pton(AF_INET6, host.c_str(), &address) == 1;
}

// A name goes into OpenSSL's list syntax and into a file's name, so it must be no more than a name.
Parameter NameParameter(const char* option, const char* help, bool or_address) {
  Parameter parameter = Repeated(Text(option, "NAME", help));
  parameter.check = [or_address](const std::string& name) {
    const bool plain = !name.empty() && name.size() <= 64 && absl::ascii_isalnum(name[0]) &&
                       std::all_of(name.begin(), name.end(), [](char c) {
                         return absl::ascii_isalnum(c) || c == '-' || c == '.';
                       });
    return plain || (or_address && IsAddress(name)) ? "" : "up to 64 letters, digits, '-' and '.'";
  };
  return parameter;
}

// Self-signed if there is no issuer. Valid from 1970, for a box that boots without the time.
absl::StatusOr<Party> Issue(const std::string& stem, const std::string& common_name,
                            const Party* issuer, int days, Extensions extensions) {
  Party party{stem, {EVP_EC_gen("P-256"), EVP_PKEY_free}, {X509_new(), X509_free}};
  if (issuer == nullptr) issuer = &party;
  X509* const certificate = party.certificate.get();
  const Owned<BIGNUM> serial(BN_new(), BN_free);
  bool ok = party.key && certificate != nullptr && serial &&
            X509_set_version(certificate, X509_VERSION_3) == 1 &&
            BN_rand(serial.get(), 127, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) == 1 &&
            BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(certificate)) != nullptr &&
            ASN1_TIME_set(X509_getm_notBefore(certificate), 0) != nullptr &&
            X509_time_adj_ex(X509_getm_notAfter(certificate), days, 0, nullptr) != nullptr &&
            X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "CN", MBSTRING_UTF8,
                                       reinterpret_cast<const unsigned char*>(common_name.c_str()),
                                       -1, -1, 0) == 1 &&
            X509_set_issuer_name(certificate, X509_get_subject_name(issuer->certificate.get())) &&
            X509_set_pubkey(certificate, party.key.get()) == 1;

  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer->certificate.get(), certificate, nullptr, nullptr, 0);
  extensions.emplace_back(NID_subject_key_identifier, "hash");
  extensions.emplace_back(NID_authority_key_identifier, "keyid:always");
  for (const auto& [id, value] : extensions) {
    const Owned<X509_EXTENSION> extension(
        ok ? X509V3_EXT_conf_nid(nullptr, &context, id, value.c_str()) : nullptr,
        X509_EXTENSION_free);
    ok = extension && X509_add_ext(certificate, extension.get(), -1) == 1;
  }
  if (!ok || X509_sign(certificate, issuer->key.get(), EVP_sha256()) <= 0) {
    return absl::InternalError("OpenSSL could not make the certificate of " + common_name);
  }
  return party;
}

Extensions Leaf(const char* purpose, const std::string& names) {
  return {{NID_basic_constraints, "critical,CA:FALSE"},
          {NID_key_usage, "critical,digitalSignature"},
          {NID_ext_key_usage, purpose},
          {NID_subject_alt_name, names}};
}

struct PemFile {
  std::string path;
  std::string text;
  Secrecy secrecy;
};

// The party's key if it is to be secret, and otherwise its certificate.
absl::StatusOr<PemFile> ToPem(const std::filesystem::path& folder, const Party& party,
                              Secrecy secrecy) {
  const bool key = secrecy == Secrecy::kSecret;
  const Owned<BIO> out(BIO_new(BIO_s_secmem()), BIO_free_all);
  if (!out || (key ? PEM_write_bio_PrivateKey(out.get(), party.key.get(), nullptr, nullptr, 0,
                                              nullptr, nullptr)
                   : PEM_write_bio_X509(out.get(), party.certificate.get())) != 1) {
    return absl::InternalError("OpenSSL could not write PEM");
  }
  char* text = nullptr;
  const auto size = static_cast<std::size_t>(BIO_get_mem_data(out.get(), &text));
  return PemFile{folder / (party.stem + (key ? ".key" : ".pem")), {text, size}, secrecy};
}

absl::StatusOr<std::vector<PemFile>> MakeFiles(const std::filesystem::path& folder,
                                               std::vector<std::string> hosts,
                                               const std::vector<std::string>& clients, int days) {
  ASSIGN_OR_RETURN(const Party ca, Issue("ca", "Mortise trial CA", nullptr, days,
                                         {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                                          {NID_key_usage, "critical,keyCertSign"}}));
  for (std::string& host : hosts) host.insert(0, IsAddress(host) ? "IP:" : "DNS:");
  std::vector<absl::StatusOr<Party>> parties;
  parties.push_back(
      Issue("server", "mortised", &ca, days, Leaf("serverAuth", absl::StrJoin(hosts, ","))));
  for (const std::string& name : clients) {
    parties.push_back(Issue(name, name, &ca, days, Leaf("clientAuth", "DNS:" + name)));
  }

  std::vector<PemFile> files;
  ASSIGN_OR_RETURN(files.emplace_back(), ToPem(folder, ca, Secrecy::kPublic));
  for (const absl::StatusOr<Party>& party : parties) {
    if (!party.ok()) return party.status();
    for (const Secrecy secrecy : {Secrecy::kPublic, Secrecy::kSecret}) {
      ASSIGN_OR_RETURN(files.emplace_back(), ToPem(folder, *party, secrecy));
    }
  }
  return files;
}

void Explain(const std::filesystem::path& folder, const std::string& client) {
  // TOML reads JSON's strings, but not the surrogate pairs that JsonLine would write.
  const auto quoted = [&](const std::string& name) {
    return Json(Printable(folder / name)).dump();
  };
  Print("# Made a trial CA. Add this to the daemon's config, and narrow the rule:");
  Print("[tls]\nlisten = \"127.0.0.1:9743\"");
  Print("certificate = " + quoted("server.pem"));
  Print("private_key = " + quoted("server.key"));
  Print("client_ca = " + quoted("ca.pem"));
  Print("\n[[rule]]\nidentities = [\"dns:" + client + "\"]");
  Print("keys = [\"*\"]\nrights = [\"read\", \"sign\", \"verify\"]");
  Print("\n# Then: mortise key list --address 127.0.0.1:9743 --server-ca " + quoted("ca.pem") +
        " --client-cert " + quoted(client + ".pem") + " --client-key " + quoted(client + ".key"));
}

absl::Status TrialCa(const Arguments& arguments) {
  std::vector<std::string> hosts = arguments.All("--host"), clients = arguments.All("--client");
  hosts.insert(hosts.end(), {"localhost", "127.0.0.1", "::1"});
  if (clients.empty()) clients = {"client"};
  for (const std::string& name : clients) {
    if (name == "ca" || name == "server" || std::count(clients.begin(), clients.end(), name) > 1) {
      return absl::InvalidArgumentError("two certificates would be named " + name + ".pem");
    }
  }
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::absolute(arguments.Text("FOLDER"), error);
  if (!error) std::filesystem::create_directories(folder, error);
  if (error) return FileError("make", arguments.Text("FOLDER"), error.value());

  const auto days = static_cast<int>(arguments.Number("--days", 365));
  ASSIGN_OR_RETURN(const std::vector<PemFile> files, MakeFiles(folder, hosts, clients, days));
  std::deque<OutputFile> outputs;
  std::vector<OutputFile::Whole> wholes;
  std::vector<std::string> paths;
  for (const PemFile& file : files) {
    if (std::filesystem::exists(std::filesystem::symlink_status(file.path, error))) {
      return absl::AlreadyExistsError(file.path + " exists, and is left alone: name a new folder");
    }
    ASSIGN_OR_RETURN(OutputFile output, OutputFile::Create(file.path, file.secrecy));
    wholes.push_back({&outputs.emplace_back(std::move(output)), &file.text});
    paths.push_back(Printable(file.path));
  }
  RETURN_IF_ERROR(OutputFile::CommitTogether(wholes));

  if (arguments.json()) {
    PrintJson({{"files", paths}});
  } else {
    Explain(folder, clients.front());
  }
  return absl::OkStatus();
}

}  // namespace

Commands TrialCaCommands() {
  return {
      {"trial-ca",
       "Make a CA with server and client certificates, to try mutual TLS",
       {Required(Path("FOLDER", "Where to put them; nothing is overwritten")),
        NameParameter("--host", "A name or address of the daemon, beside loopback", true),
        NameParameter("--client", "A client, whose identity is dns:NAME (client)", false),
        Number("--days", "How long they last (365)", 1, 36500)},
       {"mortise trial-ca tls", "mortise trial-ca lab --host gateway.lan --client hub"},
       TrialCa,
       "It needs no daemon. The CA's own key is thrown away, so no more certificates can be made."},
  };
}

}  // namespace mortise::cli
