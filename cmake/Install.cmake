# What `cmake --install` copies. A wheel holds the same, and pip puts it below the environment's prefix.
if(SKBUILD)
    set(CMAKE_INSTALL_BINDIR ${SKBUILD_SCRIPTS_DIR})
    set(CMAKE_INSTALL_DATAROOTDIR ${SKBUILD_DATA_DIR}/share)
endif()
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

install(TARGETS opscope)
install(FILES ${generated}/opscope.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/opscope DESTINATION ${share}/bash-completion/completions)
install(FILES ${generated}/opscope.fish DESTINATION ${share}/fish/vendor_completions.d)
install(DIRECTORY resources/examples resources/integration DESTINATION ${share}/opscope
        USE_SOURCE_PERMISSIONS  # git ignores a hook that is not executable
        PATTERN "make_*" EXCLUDE PATTERN "__pycache__" EXCLUDE)
install(FILES resources/onnx/make_kernel_table.py DESTINATION ${share}/opscope)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN "make" EXCLUDE)
install(FILES README.md CREDITS.md resources/onnx/onnxruntime.LICENSE resources/fonts/DejaVu.LICENSE
        DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

if(OPSCOPE_WINDOW)
    install(TARGETS opscope-window)
    install(FILES resources/opscope.desktop DESTINATION ${share}/applications)
    install(FILES resources/opscope.mime.xml DESTINATION ${share}/mime/packages RENAME opscope.xml)
    install(FILES resources/opscope.svg DESTINATION ${share}/icons/hicolor/scalable/apps)
endif()

# A portable wheel carries the program's libraries. packaging/toolchain.cmake says where they are.
if(OPSCOPE_CARRY_FROM)
    find_package(Python REQUIRED COMPONENTS Interpreter)
    install(CODE "execute_process(
        COMMAND [[${Python_EXECUTABLE}]] [[${PROJECT_SOURCE_DIR}/packaging/carry_libraries.py]]
                [[${SKBUILD_SCRIPTS_DIR}/opscope]] [[${OPSCOPE_CARRY_FROM}]] [[${CMAKE_STRIP}]]
                [[${SKBUILD_DATA_DIR}/libexec/opscope]] [[${CMAKE_INSTALL_DOCDIR}/licences]]
        COMMAND_ERROR_IS_FATAL ANY)")
endif()
