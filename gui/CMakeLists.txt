find_package(Qt6 REQUIRED COMPONENTS Widgets)

opscope_library(gui OWN_HEADERS)
target_precompile_headers(opscope_gui PRIVATE ${standard_headers} <QApplication> <QMainWindow> <QPainter> <QLabel>)
set_target_properties(opscope_gui PROPERTIES AUTOMOC ON AUTORCC ON)
target_link_libraries(opscope_gui PUBLIC opscope_app opscope_paint Qt6::Widgets)

set(resources ${PROJECT_SOURCE_DIR}/resources)
file(GLOB examples CONFIGURE_DEPENDS ${resources}/examples/*.yaml)
qt6_add_resources(opscope_gui bundled PREFIX / BASE ${resources} FILES ${resources}/opscope.png ${examples})
