opscope_library(reports)
opscope_batch(opscope_reports)  # always, because half of the files would each compile the JSON library
target_link_libraries(opscope_reports PUBLIC opscope_formats opscope_diagram)
