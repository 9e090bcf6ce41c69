#include "server/dispatch/unknown_fields.h"

#include <google/protobuf/message.h>
#include <google/protobuf/wire_format_lite.h>

#include "server/base/reasons.h"

namespace mortise::server {

namespace protobuf = google::protobuf;
using Wire = protobuf::internal::WireFormatLite;

// It reads varints itself, since the library's stream costs a twentieth of a signature on each
// call.
class WireScanner::Pass {
 public:
  Verdict Run(const Shape& shape, std::string_view bytes) {
    if (!ScanMessage(shape, bytes, 0)) {
      return fields_ > kMaxFields ? Verdict::kTooManyFields : Verdict::kMalformed;
    }
    return unknown_ ? Verdict::kUnknownField : Verdict::kClean;
  }

 private:
  static constexpr int kMaxDepth = 100;  // As in protobuf's parser.

  static bool TakeVarint(std::string_view& bytes, std::uint64_t& value) {
    value = 0;
    for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
      const auto byte = static_cast<unsigned char>(bytes.front());
      bytes.remove_prefix(1);
      value |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return true;
    }
    return false;
  }

  // Takes a field's varint or length, and gives the size of what follows that. proto3 has no
  // groups, and one could hide fields from the count.
  static bool TakeSize(std::string_view& bytes, unsigned type, std::uint64_t& size) {
    std::uint64_t ignored = 0;
    size = type == Wire::WIRETYPE_FIXED64 ? 8 : type == Wire::WIRETYPE_FIXED32 ? 4 : 0;
    if (type == Wire::WIRETYPE_VARINT) return TakeVarint(bytes, ignored);
    return type == Wire::WIRETYPE_LENGTH_DELIMITED ? TakeVarint(bytes, size) : size != 0;
  }

  bool ScanMessage(const Shape& shape, std::string_view bytes, int depth) {
    while (!bytes.empty()) {
      std::uint64_t tag = 0, size = 0;
      if (++fields_ > kMaxFields || !TakeVarint(bytes, tag)) return false;
      const std::uint64_t number = tag >> 3;
      const unsigned type = tag & 7;
      if (number == 0 || tag > UINT32_MAX || !TakeSize(bytes, type, size) || size > bytes.size()) {
        return false;
      }
      const bool known = number < shape.size() && (shape[number].wire_types >> type & 1) != 0;
      unknown_ |= !known;
      const Shape* inner = known ? shape[number].message : nullptr;
      if (inner != nullptr &&
          (depth == kMaxDepth || !ScanMessage(*inner, bytes.substr(0, size), depth + 1))) {
        return false;
      }
      bytes.remove_prefix(size);
    }
    return true;
  }

  std::size_t fields_ = 0;
  bool unknown_ = false;
};

const WireScanner::Shape* WireScanner::ShapeOf(const protobuf::Descriptor* type) {
  const auto [entry, is_new] = shapes_.try_emplace(type);
  Shape& shape = entry->second;
  for (int i = 0; is_new && i < type->field_count(); ++i) {
    const protobuf::FieldDescriptor* field = type->field(i);
    Field known;
    known.wire_types = 1 << Wire::WireTypeForFieldType(static_cast<Wire::FieldType>(field->type()));
    if (field->is_packable()) known.wire_types |= 1 << Wire::WIRETYPE_LENGTH_DELIMITED;
    if (field->message_type() != nullptr) known.message = ShapeOf(field->message_type());
    shape.resize(std::max<std::size_t>(shape.size(), field->number() + 1));
    shape[field->number()] = known;
  }
  return &shape;
}

WireScanner::Verdict WireScanner::Scan(std::string_view bytes) const {
  return Pass().Run(*root_, bytes);
}

absl::Status RefuseOwnUnknownFields(const protobuf::Message& message) {
  const protobuf::UnknownFieldSet& unknown = message.GetReflection()->GetUnknownFields(message);
  if (unknown.empty()) return absl::OkStatus();
  return Error(reason::kUnknownField, message.GetTypeName(), " has a field numbered ",
               unknown.field(0).number(),
               " that this daemon does not know: leave it out, or upgrade mortised");
}

absl::Status RefuseUnknownFields(const protobuf::Message& message) {
  RETURN_IF_ERROR(RefuseOwnUnknownFields(message));
  const protobuf::Reflection* reflection = message.GetReflection();
  std::vector<const protobuf::FieldDescriptor*> fields;
  reflection->ListFields(message, &fields);
  for (const protobuf::FieldDescriptor* field : fields) {
    if (field->message_type() == nullptr) continue;
    if (!field->is_repeated()) {
      RETURN_IF_ERROR(RefuseUnknownFields(reflection->GetMessage(message, field)));
      continue;
    }
    for (int i = 0; i < reflection->FieldSize(message, field); ++i) {
      RETURN_IF_ERROR(RefuseUnknownFields(reflection->GetRepeatedMessage(message, field, i)));
    }
  }
  return absl::OkStatus();
}

}  // namespace mortise::server
