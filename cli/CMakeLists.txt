find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
add_executable(opscope ${sources})
set_target_properties(opscope PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_precompile_headers(opscope REUSE_FROM opscope_headers)
target_compile_options(opscope PRIVATE -fPIC)  # as the headers were compiled
add_dependencies(opscope check_includes)
target_link_libraries(opscope PRIVATE opscope_app opscope_paint CLI11::CLI11)
opscope_embed(opscope make_kernel_table_text ${PROJECT_SOURCE_DIR}/resources/onnx/make_kernel_table.py)

# Nothing here is hot, and CLI11 and the JSON library are slow to compile.
opscope_batch(opscope)
target_compile_options(opscope PRIVATE $<$<CONFIG:Release>:-O1>)
