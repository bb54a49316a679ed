#include "probe/threads.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { ANSWER_LIMIT_MS = 1000, REPORT_LIMIT_MS = 10000, POLL_US = 200 };

typedef enum { RUNNING, ASKED, REPORTING, HALTED } State;

typedef struct Thread {
  struct Thread *next;
  uint32_t id;
  _Atomic State state;
  napi_env env; // NULL until it attaches
  napi_ref report;
  napi_threadsafe_function waker;
  Isolate *isolate;
} Thread;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Thread *threads;
static bool all_asked;
static _Thread_local Thread *self;

// Under the lock. A thread that has ended keeps its entry, so that it is not taken for one that is yet to start.
static Thread *thread_by_id(uint32_t id) {
  for (Thread *thread = threads; thread; thread = thread->next)
    if (thread->id == id) return thread;
  Thread *thread = calloc(1, sizeof *thread);
  if (!thread) abort();
  thread->next = threads;
  thread->id = id;
  return threads = thread;
}

static bool is_meant(const Thread *thread, uint32_t id) {
  return thread != self && (id == ALL_THREADS || id == thread->id);
}

// Node-API refuses all that could run JavaScript once a thread is being terminated.
static void stand_still(napi_env env) {
  napi_value value;
  napi_get_boolean(env, true, &value);
  while (napi_coerce_to_bool(env, value, &value) == 0) usleep(POLL_US);
}

static bool call_report(const Thread *thread) {
  napi_value report, result;
  bool reported = true;
  napi_get_reference_value(thread->env, thread->report, &report);
  if (napi_call_function(thread->env, report, report, 0, NULL, &result) == 0)
    napi_get_value_bool(thread->env, result, &reported);
  else
    napi_get_and_clear_last_exception(thread->env, &result);
  return reported;
}

void threads_serve(void) {
  Thread *thread = self;
  if (!thread || thread->state != ASKED) return;
  napi_handle_scope scope;
  napi_open_handle_scope(thread->env, &scope);
  thread->state = REPORTING;
  bool reported = call_report(thread);
  thread->state = reported ? HALTED : ASKED;
  if (reported) stand_still(thread->env);
  napi_close_handle_scope(thread->env, scope);
}

static void on_interrupt(Isolate *isolate, void *data) {
  (void)isolate, (void)data;
  threads_serve();
}

static void on_wake(napi_env env, napi_value function, void *context, void *data) {
  (void)function, (void)context, (void)data;
  if (env) threads_serve();
}

static void leave(void *thread) {
  pthread_mutex_lock(&lock);
  ((Thread *)thread)->state = HALTED;
  pthread_mutex_unlock(&lock);
}

void threads_attach(napi_env env, uint32_t id, napi_value report) {
  pthread_mutex_lock(&lock);
  Thread *thread = thread_by_id(id);
  bool too_late = all_asked || thread->state != RUNNING;
  if (too_late) {
    thread->state = HALTED;
  } else {
    napi_value name;
    napi_create_string_latin1(env, "tcm", 3, &name);
    napi_create_reference(env, report, 1, &thread->report);
    napi_create_threadsafe_function(env, NULL, NULL, name, 0, 1, NULL, NULL, NULL, on_wake, &thread->waker);
    napi_unref_threadsafe_function(env, thread->waker);
    napi_add_env_cleanup_hook(env, leave, thread);
    thread->isolate = isolate_current();
    thread->env = env;
    self = thread;
  }
  pthread_mutex_unlock(&lock);
  if (too_late) stand_still(env);
}

void threads_detach(void) {
  threads_serve();
  if (self) leave(self);
}

void threads_ask(uint32_t id) {
  pthread_mutex_lock(&lock);
  if (id == ALL_THREADS)
    all_asked = true;
  else
    thread_by_id(id);
  for (Thread *thread = threads; thread; thread = thread->next) {
    if (!is_meant(thread, id) || thread->state != RUNNING) continue;
    thread->state = thread->env ? ASKED : HALTED;
    if (!thread->env) continue;
    isolate_interrupt(thread->isolate, on_interrupt, NULL);
    napi_call_threadsafe_function(thread->waker, NULL, false);
  }
  pthread_mutex_unlock(&lock);
}

static int64_t now_ms(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static bool worth_waiting(uint32_t id, int64_t waited_ms) {
  bool worth = false;
  pthread_mutex_lock(&lock);
  for (const Thread *thread = threads; thread; thread = thread->next) {
    if (!is_meant(thread, id)) continue;
    State state = thread->state;
    worth |= (state == ASKED && waited_ms < ANSWER_LIMIT_MS) || (state == REPORTING && waited_ms < REPORT_LIMIT_MS);
  }
  pthread_mutex_unlock(&lock);
  return worth;
}

void threads_await(uint32_t id) {
  for (int64_t start = now_ms(); worth_waiting(id, now_ms() - start);) usleep(POLL_US);
}
