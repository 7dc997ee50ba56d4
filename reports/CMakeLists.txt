opscope_library(reports)
opscope_batch(opscope_reports)  # always, because half of the files would each compile the JSON library
target_link_libraries(opscope_reports PUBLIC opscope_formats opscope_diagram)

set(page ${PROJECT_SOURCE_DIR}/resources/page)
set(scripts dom data shapes spacing arrange picture camera minimap details lists viewer main)
list(TRANSFORM scripts REPLACE ".+" "${page}/\\0.js")
opscope_embed(opscope_reports page_template_text ${page}/page.html)
opscope_embed(opscope_reports page_style_text ${page}/page.css)
opscope_embed(opscope_reports page_script_text ${scripts})
