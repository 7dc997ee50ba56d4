find_package(PkgConfig REQUIRED)
pkg_check_modules(PAINTERS REQUIRED IMPORTED_TARGET GLOBAL cairo-ft cairo-pdf cairo-png fontconfig pangocairo pangoft2)

opscope_library(paint)
opscope_batch(opscope_paint)  # always, because each file would spend most of its time on headers
target_link_libraries(opscope_paint PUBLIC opscope_reports PRIVATE PkgConfig::PAINTERS)
# GLib asks for -pthread, with which the precompiled headers do not count.
set_target_properties(opscope_paint PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
opscope_embed(opscope_paint regular_font_file ${PROJECT_SOURCE_DIR}/resources/fonts/DejaVuSans.ttf)
opscope_embed(opscope_paint bold_font_file ${PROJECT_SOURCE_DIR}/resources/fonts/DejaVuSans-Bold.ttf)
