# Keeps CMake's searches inside the toolchain that toolchain.py fetched, so that nothing of this machine gets into a wheel.
set(OPSCOPE_CARRY_FROM $ENV{OPSCOPE_TOOLCHAIN_PREFIX})
set(CMAKE_FIND_ROOT_PATH ${OPSCOPE_CARRY_FROM} ${OPSCOPE_CARRY_FROM}/x86_64-conda-linux-gnu/sysroot)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind IN ITEMS INCLUDE LIBRARY PACKAGE)
    set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES ${OPSCOPE_CARRY_FROM}/include)
set(CMAKE_EXE_LINKER_FLAGS_INIT "-L${OPSCOPE_CARRY_FROM}/lib -Wl,-rpath-link,${OPSCOPE_CARRY_FROM}/lib")
