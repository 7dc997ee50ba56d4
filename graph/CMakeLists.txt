opscope_library(graph)
