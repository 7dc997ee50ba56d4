set(sanitizer_environment
    "TSAN_OPTIONS=suppressions='${CMAKE_CURRENT_SOURCE_DIR}/thread_sanitizer.supp'"
    "LSAN_OPTIONS=print_suppressions=0:suppressions='${CMAKE_CURRENT_SOURCE_DIR}/leak_sanitizer.supp'")

add_subdirectory(device)
if(OPSCOPE_EXEC_ONLY OR NOT OPSCOPE_WINDOW)
    return()
endif()

find_package(Qt6 REQUIRED COMPONENTS Test Widgets)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp support/*.h)
add_library(opscope_test_support STATIC ${support})
# <QtTest> is precompiled for all tests, and it changes with Qt Widgets, which those of the window need.
target_link_libraries(opscope_test_support PUBLIC opscope_app opscope_paint Qt6::Test Qt6::Widgets)
target_precompile_headers(opscope_test_support PRIVATE ${standard_headers} <filesystem> <random> <QtTest>)
# Qt defines `slots`, which is also a member of Flow.
set_source_files_properties(support/solved_shapes.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
# Only this file knows where things are, so that the others compile alike in every checkout.
set_source_files_properties(support/paths.cpp PROPERTIES COMPILE_DEFINITIONS
    "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";PROGRAM_PATH=\"${PROJECT_BINARY_DIR}/opscope\"")

# tests/FOLDER/NAME_test.cpp becomes the program and the test FOLDER_NAME_test.
file(GLOB_RECURSE tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
foreach(source IN LISTS tests)
    string(REGEX REPLACE "\\.cpp$" "" name ${source})
    string(REPLACE "/" "_" name ${name})
    add_executable(${name} ${source})
    set_target_properties(${name} PROPERTIES AUTOMOC ON)
    # These turn off Qt's keywords, which must happen before its headers are read.
    if(NOT name MATCHES "^exec_(defined|kernel|machine|products|trace)")
        target_precompile_headers(${name} REUSE_FROM opscope_test_support)
    endif()
    target_link_libraries(${name} PRIVATE opscope_test_support)
    if(source MATCHES "^cli/")
        add_dependencies(${name} opscope opscope-window)
    elseif(source MATCHES "^gui/")
        target_link_libraries(${name} PRIVATE opscope_gui)
    endif()
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "QT_QPA_PLATFORM=offscreen;${sanitizer_environment}")
endforeach()

# The CPU kernels are built once for each instruction set, and the tests above run only the processor's best.
foreach(level IN ITEMS baseline avx2)
    foreach(name IN ITEMS exec_kernels_test exec_onnx_ops_test exec_products_test)
        add_test(NAME ${name}_${level} COMMAND ${name})
        set_tests_properties(${name}_${level} PROPERTIES TIMEOUT 600
            ENVIRONMENT "OPSCOPE_SIMD=${level};${sanitizer_environment}")
    endforeach()
endforeach()

add_subdirectory(bench)

# Without libFuzzer the entry points are only compiled, so that they do not rot.
if(OPSCOPE_SANITIZE MATCHES "fuzzer")
    add_executable(fuzzer fuzz/fuzzer.cpp support/fuzz_targets.cpp support/paths.cpp)
    target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
    add_library(fuzzer OBJECT fuzz/fuzzer.cpp)
endif()
target_link_libraries(fuzzer PRIVATE opscope_reports opscope_exec)
