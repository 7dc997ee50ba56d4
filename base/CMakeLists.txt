find_package(fmt REQUIRED)
find_package(ZLIB REQUIRED)

opscope_library(base)
target_link_libraries(opscope_base PUBLIC fmt::fmt PRIVATE ZLIB::ZLIB ${CMAKE_DL_LIBS})
