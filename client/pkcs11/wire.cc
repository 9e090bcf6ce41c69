#include "client/pkcs11/wire.h"

#include "client/pkcs11/refusal.h"

namespace mortise::pkcs11 {
namespace {

// Room for a signature's request and reply, so that their buffers need not grow step by step.
constexpr std::size_t kUsualBytes = 160, kUsualFields = 4;

enum WireType { kVarint = 0, kFixed64 = 1, kDelimited = 2, kFixed32 = 5 };

[[noreturn]] void MalformedReply() { Refuse(CKR_DEVICE_ERROR, "the daemon's reply is malformed"); }

ByteView TakeBytes(ByteView& rest, std::uint64_t size) {
  if (size > rest.size()) MalformedReply();
  const ByteView taken = rest.first(size);
  rest = rest.subspan(size);
  return taken;
}

std::uint64_t TakeVarint(ByteView& rest) {
  std::uint64_t number = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const Byte byte = TakeBytes(rest, 1)[0];
    number |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return number;
  }
  MalformedReply();
}

}  // namespace

void WireWriter::WriteVarint(std::uint64_t number) {
  bytes_.reserve(kUsualBytes);
  for (; number >= 0x80; number >>= 7) bytes_.push_back(static_cast<Byte>(number | 0x80));
  bytes_.push_back(static_cast<Byte>(number));
}

WireWriter& WireWriter::Number(int field, std::uint64_t number) {
  if (number == 0) return *this;
  WriteVarint(field << 3 | kVarint);
  WriteVarint(number);
  return *this;
}

WireWriter& WireWriter::Member(int field, ByteView data) {
  WriteVarint(field << 3 | kDelimited);
  WriteVarint(data.size());
  Append(bytes_, data);
  return *this;
}

WireReader::WireReader(ByteView message) {
  if (!message.empty()) fields_.reserve(kUsualFields);
  while (!message.empty()) {
    const std::uint64_t head = TakeVarint(message);
    Field& field = fields_.emplace_back();
    field.tag = static_cast<int>(head >> 3);
    switch (head & 7) {
      case kVarint:
        field.number = TakeVarint(message);
        break;
      case kDelimited:
        field.data = TakeBytes(message, TakeVarint(message));
        break;
      case kFixed32:
        TakeBytes(message, 4);
        break;
      case kFixed64:
        TakeBytes(message, 8);
        break;
      default:
        MalformedReply();
    }
  }
}

WireReader::Field WireReader::Last(int field) const {
  const auto last = std::find_if(fields_.rbegin(), fields_.rend(),
                                 [&](const Field& each) { return each.tag == field; });
  return last != fields_.rend() ? *last : Field();
}

std::vector<ByteView> WireReader::Repeated(int field) const {
  std::vector<ByteView> all;
  for (const Field& each : fields_) {
    if (each.tag == field) all.push_back(each.data);
  }
  return all;
}

}  // namespace mortise::pkcs11
