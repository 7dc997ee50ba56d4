find_package(Qt6 REQUIRED COMPONENTS Widgets)

opscope_library(gui)
opscope_batch(opscope_gui)  # always, because each file would spend most of its time on Qt's headers
set_target_properties(opscope_gui PROPERTIES AUTOMOC ON AUTORCC ON)
target_link_libraries(opscope_gui PUBLIC opscope_app opscope_paint Qt6::Widgets)

set(resources ${PROJECT_SOURCE_DIR}/resources)
file(GLOB examples CONFIGURE_DEPENDS ${resources}/examples/*.yaml)
qt6_add_resources(opscope_gui bundled PREFIX / BASE ${resources} FILES ${resources}/opscope.png ${examples})

add_executable(opscope-window main.cpp)
set_target_properties(opscope-window PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_precompile_headers(opscope-window REUSE_FROM opscope_headers)
target_link_libraries(opscope-window PRIVATE opscope_gui)
