cmake_minimum_required(VERSION 3.22)
file(READ package.json manifest)
string(JSON version GET "${manifest}" version)
project(tcm VERSION ${version} DESCRIPTION "Reruns only the Node.js tests whose code changed" LANGUAGES C)

option(TCM_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(TCM_FUZZ "Build the libFuzzer targets" OFF)
option(TCM_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_subdirectory(vendor)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${TCM_WERROR}>:-Werror>)
include_directories(src)

# The probe runs inside the tests' processes, so it links only libc and is never sanitized.
file(GLOB probe_sources CONFIGURE_DEPENDS src/probe/*.c)
add_library(tcm-probe SHARED ${probe_sources})
set_target_properties(tcm-probe PROPERTIES C_VISIBILITY_PRESET hidden)

file(GLOB host_sources CONFIGURE_DEPENDS src/*/*.c)
list(FILTER host_sources EXCLUDE REGEX "/src/probe/[^/]*$")
include(cmake/embed.cmake)

add_library(tcm-host STATIC ${host_sources} ${embedded_source})
target_compile_definitions(tcm-host PRIVATE TCM_VERSION="${PROJECT_VERSION}")
target_link_libraries(tcm-host PUBLIC vendor)
if(TCM_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_definitions(tcm-host PRIVATE TCM_SANITIZE)
  target_compile_options(tcm-host PUBLIC ${sanitizers} -fno-omit-frame-pointer -g)
  # Linked in, the runtime comes before a preloaded probe, as it insists on.
  target_link_options(tcm-host PUBLIC ${sanitizers} $<$<C_COMPILER_ID:GNU>:-static-libasan -static-libubsan>)
endif()

add_executable(tcm src/main.c)
target_link_libraries(tcm PRIVATE tcm-host)

# Runs a Lua script on the same host, for unit tests and benchmarks.
add_executable(tcm-lua tests/support/tcm_lua.c)
target_link_libraries(tcm-lua PRIVATE tcm-host)

if(TCM_FUZZ)
  include(cmake/fuzz.cmake)
endif()
include(cmake/install.cmake)
