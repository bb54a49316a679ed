# `cmake --install`, and CPack's Debian package and tarball. The program needs none of the other files.
include(GNUInstallDirs)

install(TARGETS tcm COMPONENT program)

# Installs as `file` what the program prints for these arguments.
function(install_output file)
  set(output ${PROJECT_BINARY_DIR}/printed/${file})
  cmake_path(GET output PARENT_PATH output_folder)
  cmake_path(GET file PARENT_PATH destination)
  file(MAKE_DIRECTORY ${output_folder})
  list(JOIN ARGN " " arguments)
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:tcm>\" ${arguments} OUTPUT_FILE \"${output}\"
                                COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${output} DESTINATION ${destination})
endfunction()

install_output(${CMAKE_INSTALL_MANDIR}/man1/tcm.1 man)
install_output(${CMAKE_INSTALL_DATADIR}/bash-completion/completions/tcm completions bash)
install_output(${CMAKE_INSTALL_DATADIR}/zsh/site-functions/_tcm completions zsh)
install_output(${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d/tcm.fish completions fish)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)

# The licences of what is linked into the program go wherever it goes.
set(notices ${CMAKE_INSTALL_DOCDIR}/licenses)
foreach(package liblua5.4-dev lua-luv-dev lua-cjson-dev libuv1-dev libxxhash-dev libsodium-dev)
  file(REAL_PATH /usr/share/doc/${package}/copyright notice)
  install(FILES ${notice} DESTINATION ${notices} RENAME ${package} COMPONENT program OPTIONAL)
endforeach()
foreach(package tree-sitter tree-sitter-javascript)
  get_directory_property(folder DIRECTORY vendor DEFINITION ${package}_folder)
  install(FILES ${folder}/LICENSE DESTINATION ${notices} RENAME ${package} COMPONENT program)
endforeach()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The tcm authors")
set(CPACK_PACKAGE_FILE_NAME tcm-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION "It learns which code each test ran, and keeps a pass until that code changes.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Loaded on use, so dpkg-shlibdeps does not see them. Node is left to the user, who seldom takes it from apt.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libarchive13 | libarchive13t64, libcurl4 | libcurl4t64, zlib1g")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "nodejs (>= 20)")
include(CPack)
