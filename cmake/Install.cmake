# What `cmake --install` copies, and the .deb that `cpack` makes of it.
include(GNUInstallDirs)

set(generated ${PROJECT_BINARY_DIR}/generated)
set(share ${CMAKE_INSTALL_DATADIR})
add_custom_command(
    OUTPUT ${generated}/opscope.1.gz ${generated}/opscope ${generated}/opscope.fish
    COMMAND ${CMAKE_COMMAND} -E make_directory ${generated}
    COMMAND opscope manual > ${generated}/opscope.1
    COMMAND gzip -9nf ${generated}/opscope.1
    COMMAND opscope completion bash > ${generated}/opscope
    COMMAND opscope completion fish > ${generated}/opscope.fish
    DEPENDS opscope
    COMMENT "Writing the man page and shell completion")
add_custom_target(reference ALL DEPENDS ${generated}/opscope.1.gz)

install(TARGETS opscope opscope-window)
install(FILES ${generated}/opscope.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/opscope DESTINATION ${share}/bash-completion/completions)
install(FILES ${generated}/opscope.fish DESTINATION ${share}/fish/vendor_completions.d)
install(FILES resources/opscope.desktop DESTINATION ${share}/applications)
install(FILES resources/opscope.mime.xml DESTINATION ${share}/mime/packages RENAME opscope.xml)
install(FILES resources/opscope.svg DESTINATION ${share}/icons/hicolor/scalable/apps)
install(DIRECTORY resources/examples resources/integration DESTINATION ${share}/opscope
        USE_SOURCE_PERMISSIONS  # git ignores a hook that is not executable
        PATTERN "make_*" EXCLUDE PATTERN "__pycache__" EXCLUDE)
install(FILES resources/onnx/make_kernel_table.py DESTINATION ${share}/opscope)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN "make" EXCLUDE)
install(FILES README.md CREDITS.md resources/onnx/onnxruntime.LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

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
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libopenblas0-pthread | libopenblas0, qt6-qpa-plugins, fonts-dejavu-core")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "graphviz, git")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ocl-icd-libopencl1, libclblast1, opencl-icd, fonts-noto-cjk")
include(CPack)
