#include "server/audit/event.h"

#include <algorithm>

#include "absl/strings/str_split.h"
#include "mortise/v1/keys.pb.h"
#include "server/audit/kinds.h"
#include "server/base/log.h"
#include "server/base/reasons.h"

namespace mortise::server {
namespace {

using google::protobuf::FieldDescriptor;
using AuditedMessage = google::protobuf::Message;

std::string JsonText(std::string_view text) {
  constexpr std::size_t kMaxShown = 256;
  return JsonString(text.substr(0, kMaxShown));
}

// Any field can hold a secret, so it stays out of the log unless its .proto marks it. Google's
// messages cannot be marked, and are reached only through a field that is.
bool IsPublicField(const FieldDescriptor& field) {
  const std::string& name = field.full_name();
  return field.options().GetExtension(v1::logged) ||
         field.options().GetExtension(v1::logged_even_if_false) ||
         name == "google.protobuf.Duration.seconds" ||
         name == "google.protobuf.Timestamp.seconds" || name == "google.protobuf.FieldMask.paths";
}

// The field that names the key which a request is about, if there is one.
struct KeyField {
  const AuditedMessage* message = nullptr;
  const FieldDescriptor* field = nullptr;
};

// The build has checked that the path leads to a string.
KeyField FindKeyField(const AuditedMessage& request) {
  KeyField key{&request};
  for (const auto name : absl::StrSplit(OptionsOf(request).key(), '.', absl::SkipEmpty())) {
    if (key.field != nullptr) {
      key.message = &key.message->GetReflection()->GetMessage(*key.message, key.field);
    }
    key.field = key.message->GetDescriptor()->FindFieldByName(std::string(name));
  }
  return key;
}

std::string PublicFieldsOf(const AuditedMessage& message, KeyField skipped, int depth);

// These give nothing where there is nothing to show.

std::string JsonOfList(const AuditedMessage& message, const FieldDescriptor& field) {
  constexpr int kMaxShown = 16;
  if (field.type() != FieldDescriptor::TYPE_STRING) return "";
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  std::string items;
  for (int i = 0; i < std::min(reflection.FieldSize(message, &field), kMaxShown); ++i) {
    items += Concat(i == 0 ? "" : ",", JsonText(reflection.GetRepeatedString(message, &field, i)));
  }
  return items.empty() ? "" : Concat("[", items, "]");
}

std::string JsonOfField(const AuditedMessage& message, const FieldDescriptor& field,
                        KeyField skipped, int depth) {
  if (field.is_repeated()) return JsonOfList(message, field);
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  if (!reflection.HasField(message, &field)) {
    return field.options().GetExtension(v1::logged_even_if_false) ? "false" : "";
  }
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_BOOL:
      return reflection.GetBool(message, &field) ? "true" : "false";
    case FieldDescriptor::CPPTYPE_ENUM:
      return JsonText(reflection.GetEnum(message, &field)->name());
    case FieldDescriptor::CPPTYPE_STRING:
      return JsonText(reflection.GetString(message, &field));
    case FieldDescriptor::CPPTYPE_UINT32:
      return Concat(reflection.GetUInt32(message, &field));
    case FieldDescriptor::CPPTYPE_UINT64:
      return Concat(reflection.GetUInt64(message, &field));
    case FieldDescriptor::CPPTYPE_INT64:
      return Concat(reflection.GetInt64(message, &field));
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return PublicFieldsOf(reflection.GetMessage(message, &field), skipped, depth + 1);
    default:
      return "";
  }
}

std::string PublicFieldsOf(const AuditedMessage& message, KeyField skipped, int depth) {
  constexpr int kMaxDepth = 8;  // Policies nest as deep as a caller likes.
  if (depth == kMaxDepth) return "";
  std::string members;
  const google::protobuf::Descriptor& type = *message.GetDescriptor();
  for (int i = 0; i < type.field_count(); ++i) {
    const FieldDescriptor& field = *type.field(i);
    if (!IsPublicField(field) || (&message == skipped.message && &field == skipped.field)) continue;
    const std::string json = JsonOfField(message, field, skipped, depth);
    if (!json.empty()) members += Concat(",\"", field.name(), "\":", json);
  }
  // Which member of a oneof holds a secret is no secret: a passphrase, say, or a key file.
  for (int i = 0; i < type.real_oneof_decl_count(); ++i) {
    const google::protobuf::OneofDescriptor* oneof = type.oneof_decl(i);
    const FieldDescriptor* field = message.GetReflection()->GetOneofFieldDescriptor(message, oneof);
    if (field == nullptr || field->type() != FieldDescriptor::TYPE_BYTES) continue;
    members += Concat(",\"", oneof->name(), "\":\"", field->name(), "\"");
  }
  if (&type == v1::Key::descriptor()) {
    std::uint32_t latest = 0;
    for (const v1::KeyVersion& each : static_cast<const v1::Key&>(message).versions()) {
      latest = std::max(latest, each.version());
    }
    members += Concat(",\"latest_version\":", latest);
  }
  return members.empty() ? "" : Concat("{", members.substr(1), "}");
}

}  // namespace

AuditEvent::AuditEvent(std::string_view who, std::string_view event) {
  Text("who", who).Text("event", event);
}

AuditEvent& AuditEvent::Text(std::string_view name, std::string_view text) {
  return text.empty() ? *this : Add(name, JsonText(text));
}

AuditEvent& AuditEvent::Number(std::string_view name, std::uint64_t number) {
  return Add(name, Concat(number));
}

AuditEvent& AuditEvent::Call(const AuditedMessage* request, const AuditedMessage* response) {
  if (request == nullptr) return *this;
  const KeyField key = FindKeyField(*request);
  if (key.field != nullptr) {
    Text("key", key.message->GetReflection()->GetString(*key.message, key.field));
  }
  // The result comes first, since the caller cannot make it too long to fit.
  const std::string result = response != nullptr ? PublicFieldsOf(*response, {}, 0) : "";
  const std::string asked = PublicFieldsOf(*request, key, 0);
  constexpr std::size_t kTwoNames = 32;
  if (members_.size() + asked.size() + result.size() + kTwoNames <= kMaxBytes)
    Add("request", asked);
  return Add("result", result);
}

std::string_view AuditEvent::KeyName() const {
  constexpr std::string_view kStart = R"(,"key":")";
  const std::size_t at = members_.find(kStart);
  if (at == std::string::npos) return {};
  const std::string_view rest = std::string_view(members_).substr(at + kStart.size());
  return rest.substr(0, rest.find('"'));
}

AuditEvent& AuditEvent::Add(std::string_view name, std::string_view json) {
  const std::string member = Concat(",\"", name, "\":", json);
  if (!json.empty() && members_.size() + member.size() <= kMaxBytes) members_ += member;
  return *this;
}

}  // namespace mortise::server
