# Script behind opscope_embed: writes the files in INPUT as one C++ string literal.
foreach(file IN LISTS INPUT)
    file(READ ${file} part HEX)
    string(APPEND hex ${part})
endforeach()
string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
file(WRITE ${OUTPUT} "#include <string_view>
namespace opscope {
std::string_view ${FUNCTION}() {
    static const char bytes[] = \"${escaped}\";
    return {bytes, sizeof bytes - 1};
}
}
")
