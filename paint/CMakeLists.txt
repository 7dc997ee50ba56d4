find_package(Qt6 REQUIRED COMPONENTS Gui)

opscope_library(paint OWN_HEADERS)
target_link_libraries(opscope_paint PUBLIC opscope_reports Qt6::Gui)
