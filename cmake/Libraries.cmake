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

# opscope_batch(TARGET) compiles the sources of each folder as one file, so that the templates which they share are
# compiled once. Two files of one folder may therefore not use one name, even in an unnamed namespace, and a
# local `split` or `join` hides that of base/text.h from the others. A source with options of its own stays by itself.
function(opscope_batch target)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    get_target_property(sources ${target} SOURCES)
    foreach(source IN LISTS sources)
        cmake_path(GET source PARENT_PATH folder)
        cmake_path(GET folder FILENAME group)
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endforeach()
endfunction()

# opscope_library(NAME) makes the static library opscope_NAME from every source below the current folder but main.cpp.
function(opscope_library name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
    list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
    add_library(opscope_${name} STATIC ${sources})
    target_include_directories(opscope_${name} PUBLIC ${PROJECT_SOURCE_DIR})
    target_precompile_headers(opscope_${name} REUSE_FROM opscope_headers)
    if(OPSCOPE_BATCHES)
        opscope_batch(opscope_${name})
    endif()
endfunction()

# opscope_embed(TARGET FUNCTION FILE...) defines `std::string_view opscope::FUNCTION()`, which gives the files' bytes.
function(opscope_embed target function)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded/${function}.cpp)
    add_custom_command(
        OUTPUT ${source}
        COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} "-DINPUT=${ARGN}" -DOUTPUT=${source}
                -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
        DEPENDS ${ARGN} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
        VERBATIM)
    target_sources(${target} PRIVATE ${source})
endfunction()
