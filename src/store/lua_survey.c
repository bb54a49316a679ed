#include "host/binding.h"
#include "store/database.h"
#include "store/survey.h"
#include "world/lua_world.h"

#define SURVEY "tcm.Survey"

typedef enum { DEPENDENCY_UNSEEN, DEPENDENCY_SAME, DEPENDENCY_CHANGED, DEPENDENCY_LOST } DependencyState;

// Its user value lists what it was opened with.
enum { HELD_WORLD = 1, HELD_DATABASE, HELD_STAMPER };

typedef struct {
  Survey survey;
  ARRAY(uint8_t) dependencies; // their states, by id
  sqlite3_stmt *statement;     // the database finalizes it
  Ids ids;                     // scratch, as is `stamps`
  ARRAY(Hash) stamps;
} LuaSurvey;

static LuaSurvey *check_survey(lua_State *L) { return luaL_checkudata(L, 1, SURVEY); }

static void push_held(lua_State *L, int which) {
  lua_getiuservalue(L, 1, 1);
  lua_rawgeti(L, -1, which);
  lua_remove(L, -2);
}

static sqlite3_stmt *prepare(lua_State *L, sqlite3 *connection, const char *sql) {
  sqlite3_stmt *statement;
  if (sqlite3_prepare_v2(connection, sql, -1, &statement, NULL) != SQLITE_OK) raise_database_error(L, connection);
  return statement;
}

static Bytes column_bytes(sqlite3_stmt *statement, int column) {
  const char *start = sqlite3_column_blob(statement, column);
  return (Bytes){start, sqlite3_column_bytes(statement, column)};
}

static int open_survey(lua_State *L) {
  World *world = check_world(L, HELD_WORLD);
  sqlite3 *connection = check_database(L, HELD_DATABASE);
  luaL_checktype(L, HELD_STAMPER, LUA_TFUNCTION);
  LuaSurvey *self = new_object(L, SURVEY, sizeof *self);
  self->survey.world = world;
  lua_createtable(L, HELD_STAMPER, 0);
  for (int which = HELD_WORLD; which <= HELD_STAMPER; which++) {
    lua_pushvalue(L, which);
    lua_rawseti(L, -2, which);
  }
  lua_setiuservalue(L, -2, 1);

  sqlite3_stmt *rows = prepare(L, connection, "SELECT id, kind, name FROM subjects");
  while (sqlite3_step(rows) == SQLITE_ROW)
    survey_add(&self->survey, (uint32_t)sqlite3_column_int64(rows, 0), column_bytes(rows, 1), column_bytes(rows, 2));
  if (sqlite3_finalize(rows) != SQLITE_OK) return raise_database_error(L, connection);
  return 1;
}

static int close_survey(lua_State *L) {
  LuaSurvey *self = check_survey(L);
  survey_free(&self->survey);
  free(self->dependencies.items);
  free(self->ids.items);
  free(self->stamps.items);
  *self = (LuaSurvey){0};
  return 0;
}

static void stamp_wanted(lua_State *L, Survey *survey) {
  survey_stamp_paths(survey);
  for (; survey->wanted.count; lua_pop(L, 1)) {
    Subject *subject = &survey->subjects.items[survey->wanted.items[--survey->wanted.count]];
    push_held(L, HELD_STAMPER);
    lua_pushstring(L, subject_kind(survey, subject));
    lua_pushstring(L, subject_name(survey, subject));
    lua_call(L, 2, 1);
    subject->stamp = check_hash(L, -1);
    subject->state = SUBJECT_STAMPED;
  }
}

// Unpacks the set at `index` of the list of sets into `ids`. False if it is damaged.
static bool unpack_set(lua_State *L, LuaSurvey *self, lua_Integer index) {
  size_t size = 0;
  lua_rawgeti(L, 2, index);
  const char *packed = lua_tolstring(L, -1, &size);
  lua_pop(L, 1);
  return ids_unpack(packed, size, &self->ids);
}

static int witnesses(lua_State *L) {
  LuaSurvey *self = check_survey(L);
  lua_Integer count = luaL_len(L, 2);
  bool *is_whole = lua_newuserdatauv(L, count + 1, 0);
  for (lua_Integer index = 1; index <= count; index++)
    is_whole[index] = unpack_set(L, self, index) && survey_want(&self->survey, &self->ids);
  stamp_wanted(L, &self->survey);

  lua_createtable(L, (int)count, 0);
  for (lua_Integer index = 1; index <= count; index++) {
    if (!is_whole[index] || !unpack_set(L, self, index)) continue;
    ARRAY_RESERVE(&self->stamps, self->ids.count);
    for (size_t at = 0; at < self->ids.count; at++)
      self->stamps.items[at] = self->survey.subjects.items[self->ids.items[at]].stamp;
    push_hash(L, hash_append((Hash){0}, self->stamps.items, self->ids.count * sizeof(Hash)));
    lua_rawseti(L, -2, index);
  }
  return 1;
}

static const Subject *stamped(const Survey *survey, int64_t id) {
  if (id < 0 || (size_t)id >= survey->subjects.count) return NULL;
  return survey->subjects.items[id].state == SUBJECT_STAMPED ? &survey->subjects.items[id] : NULL;
}

static DependencyState compare_dependency(LuaSurvey *self, uint32_t id) {
  DependencyState state = DEPENDENCY_LOST;
  sqlite3_bind_int64(self->statement, 1, id);
  if (sqlite3_step(self->statement) == SQLITE_ROW) {
    const Subject *subject = stamped(&self->survey, sqlite3_column_int64(self->statement, 0));
    const void *recorded = sqlite3_column_blob(self->statement, 1);
    if (subject && sqlite3_column_bytes(self->statement, 1) == sizeof(Hash))
      state = memcmp(recorded, &subject->stamp, sizeof(Hash)) ? DEPENDENCY_CHANGED : DEPENDENCY_SAME;
  }
  sqlite3_reset(self->statement);
  return state;
}

static int changed(lua_State *L) {
  LuaSurvey *self = check_survey(L);
  size_t size;
  const char *packed = luaL_checklstring(L, 2, &size);
  push_held(L, HELD_DATABASE);
  sqlite3 *connection = check_database(L, -1);
  if (!self->statement)
    self->statement = prepare(L, connection, "SELECT subject, stamp FROM dependencies WHERE id = ?");
  if (!ids_unpack(packed, size, &self->ids)) return 0;

  lua_newtable(L);
  for (size_t at = 0, count = 0; at < self->ids.count; at++) {
    uint32_t id = self->ids.items[at];
    while (self->dependencies.count <= id) ARRAY_PUSH(&self->dependencies, DEPENDENCY_UNSEEN);
    uint8_t *state = &self->dependencies.items[id];
    if (*state == DEPENDENCY_UNSEEN) *state = compare_dependency(self, id);
    if (*state == DEPENDENCY_LOST) return 0;
    if (*state == DEPENDENCY_SAME) continue;
    lua_pushinteger(L, id);
    lua_rawseti(L, -2, (lua_Integer)++count);
  }
  return 1;
}

static int stamp(lua_State *L) {
  const Subject *subject = stamped(&check_survey(L)->survey, luaL_checkinteger(L, 2));
  if (subject) push_hash(L, subject->stamp);
  return subject != NULL;
}

int luaopen_tcm_host_survey(lua_State *L) {
  static const luaL_Reg methods[] = {{"witnesses", witnesses},  {"changed", changed},   {"stamp", stamp},
                                     {"__close", close_survey}, {"__gc", close_survey}, {0}};
  static const luaL_Reg functions[] = {{"open", open_survey}, {0}};
  define_class(L, SURVEY, methods);
  luaL_newlib(L, functions);
  return 1;
}
