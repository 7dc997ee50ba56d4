find_package(Qt6 REQUIRED COMPONENTS Gui)

opscope_library(paint)
opscope_batch(opscope_paint)  # always, as for gui/
target_link_libraries(opscope_paint PUBLIC opscope_reports Qt6::Gui)
