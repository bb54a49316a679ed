// The few functions of Node-API and V8 that the probe calls. They are weak: only in Node are they there.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FROM_NODE __attribute__((weak, visibility("default")))

typedef struct napi_env__ *napi_env;
typedef struct napi_value__ *napi_value;
typedef struct napi_ref__ *napi_ref;
typedef struct napi_handle_scope__ *napi_handle_scope;
typedef struct napi_callback_info__ *napi_callback_info;
typedef struct napi_threadsafe_function__ *napi_threadsafe_function;
typedef int napi_status; // 0 is success
typedef napi_value (*napi_callback)(napi_env env, napi_callback_info info);

typedef struct {
  int version;
  unsigned flags;
  const char *filename;
  napi_value (*initialize)(napi_env env, napi_value exports);
  const char *name;
  void *data;
  void *reserved[4];
} napi_module;

FROM_NODE void napi_module_register(napi_module *module);
FROM_NODE napi_status napi_add_env_cleanup_hook(napi_env env, void (*hook)(void *data), void *data);

FROM_NODE napi_status napi_create_function(napi_env env, const char *name, size_t size, napi_callback callback,
                                           void *data, napi_value *result);
FROM_NODE napi_status napi_get_cb_info(napi_env env, napi_callback_info info, size_t *count, napi_value *arguments,
                                       napi_value *receiver, void **data);
FROM_NODE napi_status napi_call_function(napi_env env, napi_value receiver, napi_value function, size_t count,
                                         const napi_value *arguments, napi_value *result);
FROM_NODE napi_status napi_get_and_clear_last_exception(napi_env env, napi_value *result);

FROM_NODE napi_status napi_set_named_property(napi_env env, napi_value object, const char *name, napi_value value);
FROM_NODE napi_status napi_get_boolean(napi_env env, bool value, napi_value *result);
FROM_NODE napi_status napi_coerce_to_bool(napi_env env, napi_value value, napi_value *result);
FROM_NODE napi_status napi_get_value_bool(napi_env env, napi_value value, bool *result);
FROM_NODE napi_status napi_get_value_uint32(napi_env env, napi_value value, uint32_t *result);
FROM_NODE napi_status napi_create_string_latin1(napi_env env, const char *text, size_t size, napi_value *result);
FROM_NODE napi_status napi_get_value_string_utf16(napi_env env, napi_value value, uint16_t *units, size_t room,
                                                  size_t *count);

FROM_NODE napi_status napi_open_handle_scope(napi_env env, napi_handle_scope *result);
FROM_NODE napi_status napi_close_handle_scope(napi_env env, napi_handle_scope scope);
FROM_NODE napi_status napi_create_reference(napi_env env, napi_value value, uint32_t count, napi_ref *result);
FROM_NODE napi_status napi_get_reference_value(napi_env env, napi_ref reference, napi_value *result);

FROM_NODE napi_status napi_create_threadsafe_function(
    napi_env env, napi_value function, napi_value resource, napi_value name, size_t queue_limit, size_t threads,
    void *finalizer_data, void *finalizer, void *context,
    void (*call)(napi_env env, napi_value function, void *context, void *data), napi_threadsafe_function *result);
FROM_NODE napi_status napi_unref_threadsafe_function(napi_env env, napi_threadsafe_function function);
FROM_NODE napi_status napi_call_threadsafe_function(napi_threadsafe_function function, void *data, int blocking);

// v8::Isolate::GetCurrent and v8::Isolate::RequestInterrupt
typedef struct Isolate Isolate;
FROM_NODE Isolate *isolate_current(void) __asm__("_ZN2v87Isolate10GetCurrentEv");
FROM_NODE void isolate_interrupt(Isolate *isolate, void (*callback)(Isolate *isolate, void *data),
                                 void *data) __asm__("_ZN2v87Isolate16RequestInterruptEPFvPS0_PvES2_");

// v8::V8::SetFlagsFromString, v8::ScriptCompiler::CachedDataVersionTag and the values of all flags
FROM_NODE void v8_set_flags(const char *flags) __asm__("_ZN2v82V818SetFlagsFromStringEPKc");
FROM_NODE uint32_t v8_cached_data_tag(void) __asm__("_ZN2v814ScriptCompiler20CachedDataVersionTagEv");
FROM_NODE extern unsigned char v8_flags[] __asm__("_ZN2v88internal8v8_flagsE");
