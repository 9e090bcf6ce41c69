// Bytes as text, and text that is safe to show.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace mortise::cli {

enum class Encoding { kBinary, kHex, kBase64 };

// Text ends with a newline.
std::string Encode(const std::string& bytes, Encoding encoding);
// Skips white space and a byte-order mark in text, and takes either alphabet of base64.
std::optional<std::string> Decode(const std::string& encoded, Encoding encoding);

// Writes as \xNN whatever a terminal would act on, and whatever is not UTF-8.
std::string Printable(const std::string& text);
// Printable as it is, but for its tabs and line ends.
bool IsPlainText(const std::string& text);

// A line on standard output, and on standard error.
void Print(const std::string& line);
void Note(const std::string& line);

// Aligned columns on standard output, each cell made printable.
using Row = std::vector<std::string>;
void PrintTable(const std::vector<Row>& rows);

}  // namespace mortise::cli
