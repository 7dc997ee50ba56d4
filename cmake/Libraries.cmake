add_custom_target(check_includes
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake
    COMMENT "Checking that includes point one way")

# Most of a file's compile time goes into these, so they are compiled once for all libraries.
set(standard_headers
    <algorithm> <array> <atomic> <bit> <charconv> <chrono> <cmath> <deque> <functional> <map> <memory> <numeric>
    <optional> <set> <span> <string> <tuple> <unordered_map> <unordered_set> <variant> <vector> <fmt/core.h>)
find_package(fmt REQUIRED)
file(CONFIGURE OUTPUT headers.cpp CONTENT "")
add_library(opscope_headers OBJECT ${PROJECT_BINARY_DIR}/headers.cpp)
target_link_libraries(opscope_headers PRIVATE fmt::fmt)
target_precompile_headers(opscope_headers PRIVATE ${standard_headers})

# opscope_library(NAME) makes the static library opscope_NAME from every source below the current folder.
# With OWN_HEADERS it does not use the precompiled headers above.
function(opscope_library name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
    add_library(opscope_${name} STATIC ${sources})
    target_include_directories(opscope_${name} PUBLIC ${PROJECT_SOURCE_DIR})
    if(NOT "OWN_HEADERS" IN_LIST ARGN)
        target_precompile_headers(opscope_${name} REUSE_FROM opscope_headers)
    endif()
endfunction()

# opscope_embed(TARGET FUNCTION FILE) defines `std::string_view opscope::FUNCTION()`, which gives the file's bytes.
function(opscope_embed target function file)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded/${function}.cpp)
    add_custom_command(
        OUTPUT ${source}
        COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} -DINPUT=${file} -DOUTPUT=${source}
                -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
        DEPENDS ${file} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
        VERBATIM)
    target_sources(${target} PRIVATE ${source})
endfunction()
