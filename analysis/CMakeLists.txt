opscope_library(analysis)
target_link_libraries(opscope_analysis PUBLIC opscope_dialects)

find_library(MD_LIBRARY md REQUIRED)
target_link_libraries(opscope_analysis PRIVATE ${MD_LIBRARY})
opscope_embed(opscope_analysis ort_kernels_text ${PROJECT_SOURCE_DIR}/resources/onnx/onnxruntime-cuda.tsv)
