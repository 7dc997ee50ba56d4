# The tests of the GPU back end. They use no Qt, so that they also build with OPSCOPE_EXEC_ONLY on a GPU server.
# Each reports as skipped, by exiting with 77, when what it needs is absent.
add_library(opscope_device_cases STATIC cases.cpp cases.h)
target_link_libraries(opscope_device_cases PUBLIC opscope_exec)

function(add_device_test name)
    add_test(NAME ${name} COMMAND ${ARGN})
    set_tests_properties(${name} PROPERTIES LABELS device SKIP_RETURN_CODE 77 TIMEOUT 1800
        ENVIRONMENT "OPSCOPE_CACHE_DIR=${PROJECT_BINARY_DIR}/test-kernels;${sanitizer_environment}")
endfunction()

foreach(name IN ITEMS agreement compilation speed)
    add_executable(device_${name} ${name}.cpp)
    target_link_libraries(device_${name} PRIVATE opscope_device_cases)
endforeach()
add_device_test(device_agreement_cuda device_agreement cuda)
add_device_test(device_agreement_opencl device_agreement opencl)
add_device_test(device_compilation device_compilation)

# Runs the tests, then times the kernels on each GPU.
add_custom_target(device-tests
    COMMAND ${CMAKE_CTEST_COMMAND} --label-regex device --output-on-failure
    COMMAND device_speed
    DEPENDS device_agreement device_compilation device_speed
    WORKING_DIRECTORY ${PROJECT_BINARY_DIR} USES_TERMINAL)

# The stand-in for NVIDIA's driver and cuBLAS is built against their real headers.
find_path(CUDA_INCLUDE_DIR cublas_v2.h HINTS ENV CUDA_PATH ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)
if(CUDA_INCLUDE_DIR)
    add_library(stand_in_cuda SHARED stand_in_cuda.cpp stand_in.h)
    set_target_properties(stand_in_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
    add_library(stand_in_cublas SHARED stand_in_cublas.cpp)
    set_target_properties(stand_in_cublas PROPERTIES OUTPUT_NAME cublas SOVERSION 13
        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/toolkit/lib)
    target_include_directories(stand_in_cuda PUBLIC ${PROJECT_SOURCE_DIR})
    target_include_directories(stand_in_cuda SYSTEM PUBLIC ${CUDA_INCLUDE_DIR})
    target_link_libraries(stand_in_cublas PUBLIC stand_in_cuda)

    add_executable(device_cuda_calls cuda_calls.cpp cuda_declarations.cpp)
    target_link_libraries(device_cuda_calls PRIVATE opscope_device_cases stand_in_cublas)
    target_compile_definitions(device_cuda_calls PRIVATE STAND_IN_TOOLKIT="${CMAKE_CURRENT_BINARY_DIR}/toolkit")
    add_device_test(device_cuda_calls device_cuda_calls)
    add_dependencies(device-tests device_cuda_calls)
endif()
