# Built only on request: ninja -C build bench_layout bench_window
foreach(name IN ITEMS layout window)
    add_executable(bench_${name} EXCLUDE_FROM_ALL ${name}_bench.cpp)
    target_link_libraries(bench_${name} PRIVATE opscope_test_support)
endforeach()
target_link_libraries(bench_window PRIVATE opscope_gui)
