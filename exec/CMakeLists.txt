find_package(fmt REQUIRED)

opscope_library(exec)
target_link_libraries(opscope_exec PUBLIC opscope_analysis)
