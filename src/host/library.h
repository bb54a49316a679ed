// Shared libraries that few runs need, loaded on first use so that the others start sooner.
//
//   #define FUNCTIONS(X) X(curl_easy_init) X(curl_easy_cleanup)
//   static struct { FUNCTIONS(LIBRARY_POINTER) } curl;
//   const char *error = library_load("libcurl.so.4", (const char *[]){FUNCTIONS(LIBRARY_NAME) NULL}, &curl);
#pragma once

// NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator
#define LIBRARY_POINTER(name) __typeof__(name) *name;
#define LIBRARY_NAME(name) #name,

// Fills `pointers`, a struct of one pointer for each name. Returns NULL, or what went wrong.
const char *library_load(const char *file, const char *const *names, void *pointers);
