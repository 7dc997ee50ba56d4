find_package(fmt REQUIRED)

opscope_library(diagram)
target_link_libraries(opscope_diagram PUBLIC opscope_graph fmt::fmt)
