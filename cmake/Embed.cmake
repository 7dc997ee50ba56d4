# Script behind opscope_embed: writes INPUT as a C++ string literal.
file(READ ${INPUT} hex HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
file(WRITE ${OUTPUT} "#include <string_view>
namespace opscope {
std::string_view ${FUNCTION}() {
    static const char bytes[] = \"${escaped}\";
    return {bytes, sizeof bytes - 1};
}
}
")
