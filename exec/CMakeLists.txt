find_package(Threads REQUIRED)
find_package(Boost REQUIRED)
# Only the headers: OpenBLAS, OpenCL, CLBlast and CUDA are loaded when a run needs them.
find_path(OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)
find_path(CLBLAST_INCLUDE_DIR clblast_c.h REQUIRED)

opscope_library(exec)
target_link_libraries(opscope_exec PUBLIC opscope_analysis PRIVATE Boost::headers Threads::Threads)
target_include_directories(opscope_exec SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR} ${CLBLAST_INCLUDE_DIR})
# Integers wrap in a graph as they do in NumPy.
target_compile_options(opscope_exec PRIVATE -fwrapv)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    # It refuses headers that were precompiled without that flag.
    set_target_properties(opscope_exec PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
endif()

# The loops of the CPU kernels vectorise only if they need not set errno or keep floating-point traps. No value changes.
file(GLOB_RECURSE cpu_sources CONFIGURE_DEPENDS cpu/*.cpp)
set(cpu_options -fopenmp-simd -fno-math-errno -fno-trapping-math -ffp-contract=fast -Wno-psabi)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    list(APPEND cpu_options -fvect-cost-model=dynamic)
endif()
set_source_files_properties(${cpu_sources} PROPERTIES COMPILE_OPTIONS "${cpu_options}" SKIP_PRECOMPILE_HEADERS ON)
foreach(name IN ITEMS gather gemm strided triangles windows)
    set_property(SOURCE cpu/${name}.cpp APPEND PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
endforeach()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # Writing out the loop over the axes for each rank doubles this file's compile time, and saves no division.
    set_property(SOURCE cpu/gather.cpp APPEND PROPERTY COMPILE_OPTIONS -fno-peel-loops)
    set_property(SOURCE cpu/arithmetic.cpp APPEND PROPERTY COMPILE_OPTIONS -funroll-loops --param=max-unroll-times=4)
endif()

# These move floats and small integers as words.
file(GLOB product_sources CONFIGURE_DEPENDS cpu/products/*.cpp)
set_property(SOURCE ${product_sources} APPEND PROPERTY COMPILE_OPTIONS -fno-strict-aliasing $<$<CONFIG:Release>:-O3>)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(avx512 -mfma -mavx512f -mavx512dq -mavx512bw -mavx512vl)
    set_property(SOURCE cpu/vectors/avx2.cpp APPEND PROPERTY COMPILE_OPTIONS -mfma -mavx2)
    set_property(SOURCE cpu/vectors/avx512.cpp APPEND PROPERTY COMPILE_OPTIONS ${avx512})
    set_property(SOURCE cpu/vectors/avx512_vnni.cpp APPEND PROPERTY COMPILE_OPTIONS ${avx512} -mavx512vnni)
endif()

# CUDA's enums and handles are declared as the integers and pointers that they are, which this check objects to.
if(OPSCOPE_SANITIZE MATCHES "undefined" AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    set_source_files_properties(gpu/cuda.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=function)
endif()
