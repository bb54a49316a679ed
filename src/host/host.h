// The Lua state in which all of tcm runs.
#pragma once

#include <lua.h>

// A state in which `require` finds tcm's modules. NULL if there is no memory.
lua_State *host_open(void);

// Runs `boot`, Lua source that gets the list of arguments and returns the exit status.
int host_run(const char *boot, int argc, char **argv);
