# The .deb that `cpack` makes of what is installed.
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The opscope authors")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "opscope opens Theano, Aesara, PyTensor, PyMC, PyTorch and ONNX graphs without Python.
It finds where float64 enters and where work falls back from the GPU, draws
and profiles the graph, and shows a reviewer what a change did.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These are loaded or started at run time, so the linker's list does not show them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libopenblas0-pthread | libopenblas0")
if(OPSCOPE_WINDOW)
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", qt6-qpa-plugins, fonts-dejavu-core")
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "graphviz, git")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ocl-icd-libopencl1, libclblast1, opencl-icd, fonts-noto-cjk, fonts-noto-color-emoji")
include(CPack)
