# A libFuzzer program, fuzz-<name>, for each tests/fuzz/<name>.c. scripts/fuzz builds and runs them.
if(NOT CMAKE_C_COMPILER_ID STREQUAL Clang OR NOT TCM_SANITIZE)
  message(FATAL_ERROR "TCM_FUZZ needs Clang and TCM_SANITIZE")
endif()

target_compile_options(tcm-host PUBLIC -fsanitize=fuzzer-no-link)
file(GLOB fuzz_sources CONFIGURE_DEPENDS tests/fuzz/*.c)
foreach(source ${fuzz_sources})
  cmake_path(GET source STEM name)
  add_executable(fuzz-${name} ${source})
  target_link_libraries(fuzz-${name} PRIVATE tcm-host)
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
endforeach()
