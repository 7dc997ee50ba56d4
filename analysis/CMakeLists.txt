opscope_library(analysis)
target_link_libraries(opscope_analysis PUBLIC opscope_dialects)

find_library(MD_LIBRARY md REQUIRED)
target_link_libraries(opscope_analysis PRIVATE ${MD_LIBRARY})
opscope_embed(opscope_analysis ort_1_32_kernels_text ${PROJECT_SOURCE_DIR}/resources/onnx/kernels/1.32.tsv)
opscope_embed(opscope_analysis ort_1_24_kernels_text ${PROJECT_SOURCE_DIR}/resources/onnx/kernels/1.24.tsv)
opscope_embed(opscope_analysis onnx_functions_text ${PROJECT_SOURCE_DIR}/resources/onnx/functions.tsv)
