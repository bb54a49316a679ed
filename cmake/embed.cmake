# Generates `embedded_source`: the Lua modules precompiled, the assets, and the list of the host's modules.

find_program(LUA_INTERPRETER lua5.4 REQUIRED)

file(GLOB_RECURSE lua_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} lua/*.lua rules/*.lua)
file(GLOB_RECURSE asset_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     src/*.js src/*.cjs src/*.mjs src/*.html src/*.css)
file(GLOB binding_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} src/*/lua_*.c)
list(FILTER lua_files EXCLUDE REGEX "^lua/tcm/meta/")
# The one stub that is shipped, as text: `tcm rules --annotations` prints it.
list(APPEND asset_files lua/tcm/meta/api.lua)

set(embedded_source ${PROJECT_BINARY_DIR}/embedded.c)
set(embedded_files ${lua_files} ${asset_files} $<TARGET_FILE:tcm-probe>)
add_custom_command(
  OUTPUT ${embedded_source}
  COMMAND ${LUA_INTERPRETER} cmake/embed.lua ${embedded_source} ${embedded_files} ${binding_files}
  DEPENDS cmake/embed.lua ${embedded_files}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMENT "Embedding Lua and assets"
  VERBATIM)
