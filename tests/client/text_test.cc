#include "client/command/text.h"

#include "common/text.h"

#include <gtest/gtest.h>

namespace mortise::cli {
namespace {

TEST(TextTest, EscapesWhatATerminalWouldActOn) {
  EXPECT_EQ(Printable("Troms\xc3\xb8 \xf0\x9f\x94\x91"), "Troms\xc3\xb8 \xf0\x9f\x94\x91");
  EXPECT_EQ(Printable("\x1b[2J\r\n\x7f"), R"(\x1b[2J\x0d\x0a\x7f)");
  EXPECT_EQ(Printable("\xc2\x9b"), R"(\xc2\x9b)");                    // CSI as one character.
  EXPECT_EQ(Printable({'\xe2', '\x80', '\xae'}), R"(\xe2\x80\xae)");  // Right-to-left override.
}

TEST(TextTest, KnowsMalformedUtf8) {
  for (const char* text : {"\x80", "\xc3", "\xc0\x80", "\xe0\x80\x80", "\xed\xa0\x80",
                           "\xf4\x90\x80\x80", "\xf8\x88\x80\x80", "\xe2\x28\xa1"}) {
    EXPECT_FALSE(common::IsUtf8(text)) << Printable(text);
    EXPECT_TRUE(common::IsUtf8(Printable(text)));
  }
}

TEST(TextTest, DecodesTextAsUsersSaveIt) {
  EXPECT_EQ(Decode("\xef\xbb\xbf"
                   "FB ff\r\n",
                   Encoding::kHex),
            "\xfb\xff");
  EXPECT_EQ(Decode("+/\r\n8=\r\n", Encoding::kBase64), "\xfb\xff");
  EXPECT_EQ(Decode("-_8", Encoding::kBase64), "\xfb\xff");
  EXPECT_EQ(Decode("abc", Encoding::kHex), std::nullopt);
  EXPECT_EQ(Decode("0g", Encoding::kHex), std::nullopt);
  EXPECT_EQ(Decode("a*==", Encoding::kBase64), std::nullopt);
}

}  // namespace
}  // namespace mortise::cli
