// One look at the subjects of kept runs: each is stamped once, however many runs have it.
#pragma once

#include "store/ids.h"
#include "world/world.h"

typedef enum { SUBJECT_ABSENT, SUBJECT_KNOWN, SUBJECT_WANTED, SUBJECT_STAMPED } SubjectState;

typedef struct {
  Hash stamp;
  uint32_t text; // offset in `texts` of its name, which its kind follows
  int8_t facet;  // -1 if it is no path
  uint8_t state;
} Subject;

typedef struct {
  World *world;
  ARRAY(Subject) subjects; // by id
  Buffer texts;
  Ids wanted;
  Folders folders;
} Survey;

void survey_add(Survey *survey, uint32_t id, const char *kind, const char *name);
void survey_free(Survey *survey);

// Puts a subject on the list for survey_stamp_paths. False if there is no such subject.
bool survey_want(Survey *survey, uint32_t id);

// Stamps the wanted paths, on all cores where there are many. What is left in `wanted` is for the caller to stamp.
void survey_stamp_paths(Survey *survey);

static inline const char *subject_name(const Survey *survey, const Subject *subject) {
  return survey->texts.items + subject->text;
}

static inline const char *subject_kind(const Survey *survey, const Subject *subject) {
  return strchr(subject_name(survey, subject), 0) + 1;
}
