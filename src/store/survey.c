#include "store/survey.h"

#include "base/cores.h"

#include <stdatomic.h>

enum { PATHS_PER_TURN = 128, PATHS_PER_THREAD = 600, MAX_THREADS = 8 };

static int8_t facet_named(Bytes kind) {
  for (int8_t facet = 0; facet_names[facet]; facet++)
    if (strlen(facet_names[facet]) == kind.size && memcmp(kind.start, facet_names[facet], kind.size) == 0) return facet;
  return -1;
}

static void add_text(Survey *survey, Bytes text) {
  buffer_append(&survey->texts, text.start, text.size);
  ARRAY_PUSH(&survey->texts, 0);
}

void survey_add(Survey *survey, uint32_t id, Bytes kind, Bytes name) {
  if (id >= MAX_ID) return;
  while (survey->subjects.count <= id) ARRAY_PUSH(&survey->subjects, {.state = SUBJECT_ABSENT});
  Subject *subject = &survey->subjects.items[id];
  *subject = (Subject){.text = (uint32_t)survey->texts.count, .facet = facet_named(kind), .state = SUBJECT_KNOWN};
  add_text(survey, name);
  if (subject->facet < 0) add_text(survey, kind);
}

void survey_free(Survey *survey) {
  free(survey->subjects.items);
  free(survey->texts.items);
  free(survey->wanted.items);
  folders_free(&survey->folders);
  *survey = (Survey){0};
}

bool survey_want(Survey *survey, const Ids *ids) {
  if (ids->count && ids->items[ids->count - 1] >= survey->subjects.count) return false;
  for (size_t index = 0; index < ids->count; index++) {
    Subject *subject = &survey->subjects.items[ids->items[index]];
    if (subject->state > SUBJECT_KNOWN) continue;
    if (subject->state == SUBJECT_ABSENT) return false;
    subject->state = SUBJECT_WANTED;
    ARRAY_PUSH(&survey->wanted, ids->items[index]);
  }
  return true;
}

typedef struct {
  Survey *survey;
  atomic_size_t next; // in `wanted`
} Sweep;

static void glance_at_wanted(Sweep *sweep, Folders *folders) {
  Survey *survey = sweep->survey;
  for (size_t first; (first = atomic_fetch_add(&sweep->next, PATHS_PER_TURN)) < survey->wanted.count;)
    for (size_t index = first; index < first + PATHS_PER_TURN && index < survey->wanted.count; index++) {
      Subject *subject = &survey->subjects.items[survey->wanted.items[index]];
      if (subject->facet >= 0 &&
          world_glance(survey->world, folders, subject->facet, subject_name(survey, subject), &subject->stamp))
        subject->state = SUBJECT_STAMPED;
    }
}

static void take_turns(void *sweep, bool is_helper) {
  Folders folders = {0};
  glance_at_wanted(sweep, is_helper ? &folders : &((Sweep *)sweep)->survey->folders);
  folders_free(&folders);
}

void survey_stamp_paths(Survey *survey) {
  Sweep sweep = {survey, 0};
  size_t worth = survey->wanted.count / PATHS_PER_THREAD;
  on_cores(worth < MAX_THREADS ? worth : MAX_THREADS, take_turns, &sweep);

  size_t left = 0;
  for (size_t index = 0; index < survey->wanted.count; index++) {
    uint32_t id = survey->wanted.items[index];
    Subject *subject = &survey->subjects.items[id];
    if (subject->facet < 0) {
      survey->wanted.items[left++] = id;
    } else if (subject->state != SUBJECT_STAMPED) {
      subject->stamp = world_stamp(survey->world, &survey->folders, subject->facet, subject_name(survey, subject));
      subject->state = SUBJECT_STAMPED;
    }
  }
  survey->wanted.count = left;
}
