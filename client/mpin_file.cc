#include "client/mpin_file.h"

#include <algorithm>
#include <map>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/text.h"
#include "core/ct/choice.h"
#include "core/encoding/hex.h"
#include "core/host/status_macros.h"
#include "core/host/timing.h"
#include "core/pairing/points.h"

namespace mortise::client::mpin {
namespace {

constexpr char kFileMark[] = "mortise-mpin-";
constexpr std::uint32_t kFileFormat = 1;
constexpr const char* kKindNames[] = {"token", "client-secret", "time-permit", "server-secret"};
constexpr const char* kFileFields[] = {"realm",        "curve", "identity",
                                       "identity-hex", "day",   "point"};

using FileFields = std::map<std::string, absl::string_view>;

template <class... Pieces>
absl::Status BadSecret(const Pieces&... message) {
  return absl::InvalidArgumentError(absl::StrCat(message...));
}

std::string Escaped(absl::string_view text) { return absl::CHexEscape(text.substr(0, 40)); }

absl::Status CheckFirstLine(const std::string& rest, Kind wanted) {
  const std::pair<std::string, std::string> words =
      absl::StrSplit(rest, absl::MaxSplits(absl::ByAnyChar(" \t"), 1));
  if (words.first != NameOf(wanted)) {
    return BadSecret("this is an M-Pin ", Escaped(words.first), " file, but a ",
                     std::string(NameOf(wanted)), " file is needed");
  }
  std::uint32_t format = 0;
  if (!absl::SimpleAtoi(words.second, &format) || format == 0) {
    return BadSecret("the file's first line lacks its format number");
  }
  if (format == kFileFormat) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat("the file has format ", format,
                                                    ", and this program knows only ", kFileFormat,
                                                    ": upgrade Mortise"));
}

// Text around the file's own lines is skipped, as a mail would add it. `point` comes last.
absl::StatusOr<FileFields> SplitFile(absl::string_view text, Kind wanted) {
  text = common::WithoutByteOrderMark(text);
  FileFields fields;
  bool begun = false;
  for (absl::string_view line : absl::StrSplit(text, absl::ByAnyChar("\r\n"))) {
    line = absl::StripAsciiWhitespace(line);
    if (absl::StartsWithIgnoreCase(line, kFileMark)) {
      if (begun) return BadSecret("the file holds several secrets: give each in a file of its own");
      begun = true;
      line.remove_prefix(sizeof kFileMark - 1);
      RETURN_IF_ERROR(CheckFirstLine(absl::AsciiStrToLower(line), wanted));
      continue;
    }
    if (!begun || fields.count("point") != 0 || line.empty() || line.front() == '#') continue;
    const std::size_t colon = std::min(line.find(':'), line.size());
    const std::string name =
        absl::AsciiStrToLower(absl::StripAsciiWhitespace(line.substr(0, colon)));
    // The line is not quoted, since it may be a piece of the secret.
    if (colon == line.size() || std::count(kFileFields, std::end(kFileFields), name) == 0) {
      return BadSecret("the file has a line that is none of realm, curve, identity, day and point");
    }
    if (!fields.emplace(name, absl::StripAsciiWhitespace(line.substr(colon + 1))).second) {
      return BadSecret("the file has two lines for ", name);
    }
  }
  if (begun) return fields;
  return BadSecret("this is not an M-Pin ", std::string(NameOf(wanted)),
                   " file, which is text in ASCII or UTF-8 and begins with ", kFileMark,
                   std::string(NameOf(wanted)));
}

absl::StatusOr<std::string> IdentityIn(FileFields& fields) {
  const absl::string_view text = fields["identity"];
  const absl::string_view hex = fields["identity-hex"];
  if (text.empty() == hex.empty()) {
    return BadSecret("the file needs one line for identity, or for identity-hex");
  }
  if (hex.empty()) return std::string(text);
  std::string bytes(hex.size(), '\0');
  const auto decoded = core::DecodeHex({hex.data(), hex.size()}, core::AsMutableBytes(bytes));
  if (!decoded) return BadSecret("the file's identity-hex is not hexadecimal");
  return std::string(core::AsText(*decoded));
}

// Whether an editor, and SplitFile, would leave it as it is.
bool SurvivesAsText(const std::string& identity) {
  return std::all_of(identity.begin(), identity.end(), absl::ascii_isprint) &&
         absl::StripAsciiWhitespace(identity) == identity;
}

}  // namespace

std::string_view NameOf(Kind kind) { return kKindNames[static_cast<int>(kind)]; }

absl::Status Secret::SetPoint(std::string_view curve_name, core::ByteView encoded) {
  const host::DataIndependentTiming timing;
  const std::string name =
      absl::AsciiStrToLower(std::string(curve_name.substr(curve_name.rfind('-') + 1)));
  curve = core::FindPairingCurve(name);
  if (curve == nullptr) return BadSecret("unknown curve \"", Escaped(name), "\"");
  const auto keep = [&](const auto& decoded) {
    if (!decoded) return BadSecret("the point is damaged: it is not in the group of ", name);
    point = core::BoundedBytes<kMaxPointBytes>(decoded->encoded().size());
    core::Copy(decoded->encoded(), point);
    return absl::OkStatus();
  };
  return kind == Kind::kServerSecret ? keep(core::G2Point::Decode(*curve, encoded))
                                     : keep(core::G1Point::Decode(*curve, encoded));
}

absl::StatusOr<Secret> Secret::Parse(std::string_view text, Kind wanted) {
  const host::DataIndependentTiming timing;
  ASSIGN_OR_RETURN(FileFields fields, SplitFile({text.data(), text.size()}, wanted));
  for (const char* name : {"curve", "point"}) {
    if (fields[name].empty()) return BadSecret("the file is incomplete: it has no ", name);
  }
  Secret secret;
  secret.kind = wanted;
  secret.realm = std::string(fields["realm"]);
  if (wanted != Kind::kServerSecret) {
    ASSIGN_OR_RETURN(secret.identity, IdentityIn(fields));
  }
  if (wanted == Kind::kTimePermit &&
      (!absl::SimpleAtoi(fields["day"], &secret.day) || secret.day == 0)) {
    return BadSecret("a time permit needs its day, as a count of days since 1970");
  }
  core::SecretArray<kMaxPointBytes> buffer;
  const absl::string_view hex = fields["point"];
  const std::optional<core::ByteView> point = core::DecodeHex({hex.data(), hex.size()}, buffer);
  RETURN_IF_ERROR(secret.SetPoint(std::string(fields["curve"]), point.value_or(core::ByteView())));
  return secret;
}

std::string Secret::Format() const {
  const host::DataIndependentTiming timing;
  std::string text = absl::StrCat(kFileMark, std::string(NameOf(kind)), " ", kFileFormat,
                                  "\nrealm: ", realm, "\ncurve: ", std::string(curve->name), "\n");
  if (!identity.empty()) {
    text += SurvivesAsText(identity) ? "identity: " + identity
                                     : "identity-hex: " + absl::BytesToHexString(identity);
    text += '\n';
  }
  if (kind == Kind::kTimePermit) absl::StrAppend(&text, "day: ", day, "\n");
  text += "point: ";
  // At its full length first: growing afterwards would leave a copy behind.
  const std::size_t start = text.size();
  text.resize(start + 2 * point.size() + 1, '\n');
  core::EncodeHex(point, core::AsMutableBytes(text).subspan(start));
  return text;
}

absl::Status CheckShares(const Shares& shares, Kind kind) {
  const host::DataIndependentTiming timing;
  const std::string what(NameOf(kind));
  if (shares.empty()) return BadSecret("a ", what, " needs at least one share");
  const Secret& first = shares.front();
  for (auto share = shares.begin(); share != shares.end(); ++share) {
    if (share->kind != kind || share->curve == nullptr) return BadSecret("this is not a ", what);
    if (share->curve != first.curve || share->identity != first.identity ||
        share->day != first.day) {
      return BadSecret("the shares of a ", what, " differ in their curve, identity or day");
    }
    // The caller knows what it gave twice.
    const auto is_same = [&](const Secret& earlier) {
      return core::EqualBytes(earlier.point, share->point).Declassify();
    };
    if (std::any_of(shares.begin(), share, is_same)) {
      return BadSecret("two shares are the same: give one from each authority");
    }
  }
  return absl::OkStatus();
}

}  // namespace mortise::client::mpin
