find_package(ZLIB REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(yaml-cpp REQUIRED)
find_package(nlohmann_json REQUIRED)

opscope_library(formats)
target_link_libraries(opscope_formats PUBLIC opscope_analysis nlohmann_json::nlohmann_json)
target_link_libraries(opscope_formats PRIVATE ICU::uc ZLIB::ZLIB yaml-cpp)
opscope_embed(opscope_formats ignored_fields_text ${PROJECT_SOURCE_DIR}/python/src/opscope/ignored_fields.txt)

find_package(PkgConfig REQUIRED)
pkg_check_modules(CGRAPH REQUIRED IMPORTED_TARGET GLOBAL libcgraph)
target_link_libraries(opscope_formats PRIVATE PkgConfig::CGRAPH)
