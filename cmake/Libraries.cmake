add_custom_target(check_includes
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake
    COMMENT "Checking that includes point one way")

# opscope_library(NAME) makes the static library opscope_NAME from every source below the current folder.
function(opscope_library name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
    add_library(opscope_${name} STATIC ${sources})
    target_include_directories(opscope_${name} PUBLIC ${PROJECT_SOURCE_DIR})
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
