// One look at the subjects of kept runs: each is stamped once, however many runs have it.
#pragma once

#include "store/ids.h"
#include "world/world.h"

typedef enum { SUBJECT_ABSENT, SUBJECT_KNOWN, SUBJECT_WANTED, SUBJECT_STAMPED } SubjectState;

typedef struct {
  Hash stamp;
  uint32_t text; // offset in `texts` of its name, which its kind follows if it is no path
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

typedef struct {
  const char *start;
  size_t size;
} Bytes;

void survey_add(Survey *survey, uint32_t id, Bytes kind, Bytes name);
void survey_free(Survey *survey);

// Puts subjects, in rising order, on the list for survey_stamp_paths. False if one does not exist.
bool survey_want(Survey *survey, const Ids *ids);

// Stamps the wanted paths, on all cores where there are many. What is left in `wanted` is for the caller to stamp.
void survey_stamp_paths(Survey *survey);

static inline const char *subject_name(const Survey *survey, const Subject *subject) {
  return survey->texts.items + subject->text;
}

static inline const char *subject_kind(const Survey *survey, const Subject *subject) {
  return strchr(subject_name(survey, subject), 0) + 1;
}
