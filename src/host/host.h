// The Lua state in which all of tcm runs.
#pragma once

// Runs `boot`, Lua source that gets the list of arguments and returns the exit status.
int host_run(const char *boot, int argc, char **argv);
