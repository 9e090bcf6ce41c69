#include "server/dispatch/unknown_fields.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/message.h>
#include <google/protobuf/wire_format_lite.h>

#include "server/base/reasons.h"

namespace mortise::server {

namespace protobuf = google::protobuf;
using Wire = protobuf::internal::WireFormatLite;

class WireScanner::Pass {
 public:
  explicit Pass(std::string_view bytes)
      : in_(reinterpret_cast<const std::uint8_t*>(bytes.data()), static_cast<int>(bytes.size())) {}

  Verdict Run(const Shape& shape) {
    if (!ScanMessage(shape)) {
      return fields_ > kMaxFields ? Verdict::kTooManyFields : Verdict::kMalformed;
    }
    return unknown_ ? Verdict::kUnknownField : Verdict::kClean;
  }

 private:
  bool ScanMessage(const Shape& shape) {
    while (const std::uint32_t tag = in_.ReadTag()) {
      if (++fields_ > kMaxFields) return false;
      const auto number = static_cast<std::size_t>(Wire::GetTagFieldNumber(tag));
      const Wire::WireType type = Wire::GetTagWireType(tag);
      // proto3 has no groups, and one could hide fields from the count.
      if (type == Wire::WIRETYPE_START_GROUP) return false;
      const bool known = number < shape.size() && (shape[number].wire_types >> type & 1) != 0;
      unknown_ |= !known;
      const Shape* inner = known ? shape[number].message : nullptr;
      if (!(inner != nullptr ? ScanNested(*inner) : Wire::SkipField(&in_, tag))) return false;
    }
    return in_.ConsumedEntireMessage();
  }

  bool ScanNested(const Shape& shape) {
    int size = 0;
    if (!in_.ReadVarintSizeAsInt(&size)) return false;
    const auto [limit, depth_left] = in_.IncrementRecursionDepthAndPushLimit(size);
    return depth_left >= 0 && ScanMessage(shape) && in_.DecrementRecursionDepthAndPopLimit(limit);
  }

  protobuf::io::CodedInputStream in_;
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
  return Pass(bytes).Run(*root_);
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
