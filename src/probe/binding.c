// The probe's functions for JavaScript (native.cjs). A module that registers before Node starts counts as linked into
// it, so there is no addon to load.
#include "probe/optimizer.h"
#include "probe/signals.h"
#include "probe/threads.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static napi_value argument(napi_env env, napi_callback_info info, size_t index) {
  napi_value arguments[2];
  size_t count = 2;
  napi_get_cb_info(env, info, &count, arguments, NULL, NULL);
  return arguments[index];
}

static uint32_t thread_argument(napi_env env, napi_callback_info info) {
  uint32_t id = 0;
  napi_get_value_uint32(env, argument(env, info, 0), &id);
  return id;
}

static napi_value is_main_thread(napi_env env, napi_callback_info info) {
  (void)info;
  napi_value result;
  napi_get_boolean(env, gettid() == getpid(), &result);
  return result;
}

static napi_value attach(napi_env env, napi_callback_info info) {
  uint32_t id = thread_argument(env, info);
  threads_attach(env, id, argument(env, info, 1));
  if (id == 0) signals_defer();
  return NULL;
}

static napi_value detach(napi_env env, napi_callback_info info) {
  (void)env, (void)info;
  threads_detach();
  signals_yield();
  return NULL;
}

static napi_value serve(napi_env env, napi_callback_info info) {
  (void)env, (void)info;
  threads_serve();
  return NULL;
}

static napi_value halt(napi_env env, napi_callback_info info) {
  uint32_t id = thread_argument(env, info);
  threads_ask(id);
  threads_await(id);
  return NULL;
}

static napi_value halt_all(napi_env env, napi_callback_info info) {
  (void)env, (void)info;
  threads_ask(ALL_THREADS);
  threads_await(ALL_THREADS);
  return NULL;
}

static napi_value hold_optimizer(napi_env env, napi_callback_info info) {
  (void)env, (void)info;
  optimizer_hold();
  return NULL;
}

static napi_value release_optimizer(napi_env env, napi_callback_info info) {
  (void)env, (void)info;
  optimizer_release();
  return NULL;
}

static napi_value hash(napi_env env, napi_callback_info info) {
  napi_value text = argument(env, info, 0), result;
  size_t count = 0;
  napi_get_value_string_utf16(env, text, NULL, 0, &count);
  uint16_t *units = malloc((count + 1) * sizeof *units);
  if (!units) abort();
  napi_get_value_string_utf16(env, text, units, count + 1, &count);
  XXH128_hash_t digest = XXH3_128bits(units, count * sizeof *units);
  free(units);
  char hex[33];
  int size = snprintf(hex, sizeof hex, "%016" PRIx64 "%016" PRIx64, digest.high64, digest.low64);
  napi_create_string_latin1(env, hex, size, &result);
  return result;
}

static napi_value initialize(napi_env env, napi_value exports) {
  static const struct {
    const char *name;
    napi_callback callback;
  } functions[] = {
      {"isMainThread", is_main_thread},
      {"attach", attach},
      {"detach", detach},
      {"serve", serve},
      {"halt", halt},
      {"haltAll", halt_all},
      {"holdOptimizer", hold_optimizer},
      {"releaseOptimizer", release_optimizer},
      {"hash", hash},
  };
  for (size_t index = 0; index < sizeof functions / sizeof *functions; index++) {
    napi_value function;
    napi_create_function(env, NULL, 0, functions[index].callback, NULL, &function);
    napi_set_named_property(env, exports, functions[index].name, function);
  }
  return exports;
}

__attribute__((constructor)) static void register_with_node(void) {
  static napi_module module = {.version = 1, .filename = "tcm", .initialize = initialize, .name = "tcm_probe"};
  if (napi_module_register && isolate_interrupt) napi_module_register(&module);
}
