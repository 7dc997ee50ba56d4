opscope_library(dialects)
target_link_libraries(opscope_dialects PUBLIC opscope_graph)
opscope_embed(opscope_dialects onnx_schemas_text ${PROJECT_SOURCE_DIR}/resources/onnx/schemas.tsv)
opscope_embed(opscope_dialects torch_schemas_text ${PROJECT_SOURCE_DIR}/resources/torch/schemas.tsv)
