opscope_library(app)
target_link_libraries(opscope_app PUBLIC opscope_reports opscope_exec)
target_compile_definitions(opscope_app PRIVATE OPSCOPE_VERSION="${PROJECT_VERSION}")
