#pragma once

#include "world/world.h"

#include <lauxlib.h>

World *check_world(lua_State *L, int index);
