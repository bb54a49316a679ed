# `cmake -P cmake/npm.cmake`, which npm runs before it packs tcm or installs it from git: builds the native program
# that package.json names as its `bin`.
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)

function(run_cmake)
  execute_process(COMMAND ${CMAKE_COMMAND} ${ARGN} OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
endfunction()

run_cmake(-S . -B build-npm)
run_cmake(--build build-npm --target tcm --parallel ${cores})
run_cmake(--install build-npm --component program --prefix build-npm/package --strip)
