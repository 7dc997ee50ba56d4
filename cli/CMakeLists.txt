find_package(CLI11 REQUIRED)
find_package(Qt6 REQUIRED COMPONENTS Core)  # for linking the resources of the window

file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
add_executable(opscope ${sources})
set_target_properties(opscope PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_precompile_headers(opscope REUSE_FROM opscope_headers)
add_dependencies(opscope check_includes)
target_compile_definitions(opscope PRIVATE OPSCOPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(opscope PRIVATE opscope_gui CLI11::CLI11)
