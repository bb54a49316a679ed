// Makes a libFuzzer target of tests/fuzz/NAME.lua, which returns a function of the input. An error in it is a finding.
// It is run from the project's root, as scripts/fuzz does.
#pragma once

#include "host/host.h"

#include <lauxlib.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

// The interpreter's own branches say nothing of a script's, so libFuzzer is told of each step from line to line.
__attribute__((section("__libfuzzer_extra_counters"))) static uint8_t steps[1 << 16];
static size_t last_line;

static void count_step(lua_State *L, lua_Debug *at) {
  lua_getinfo(L, "S", at);
  size_t line = (size_t)at->source + (size_t)at->currentline * 40503;
  steps[(line ^ last_line >> 1) % sizeof steps]++;
  last_line = line;
}

static int with_stack(lua_State *L) {
  luaL_traceback(L, L, luaL_tolstring(L, 1, NULL), 1);
  return 1;
}

static void check_status(lua_State *L, int status) {
  if (status == LUA_OK) return;
  (void)fprintf(stderr, "%s\n", lua_tostring(L, -1));
  abort();
}

static int run_lua_target(const char *script, const uint8_t *data, size_t size) {
  enum { HANDLER = 1, TARGET };
  static lua_State *L;
  if (!L) {
    L = host_open();
    lua_gc(L, LUA_GCRESTART);
    lua_pushcfunction(L, with_stack);
    check_status(L, luaL_loadfile(L, script));
    check_status(L, lua_pcall(L, 0, 1, HANDLER));
    lua_sethook(L, count_step, LUA_MASKLINE, 0);
  }
  last_line = 0;
  lua_pushvalue(L, TARGET);
  lua_pushlstring(L, (const char *)data, size);
  check_status(L, lua_pcall(L, 1, 0, HANDLER));
  return 0;
}
