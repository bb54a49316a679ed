// Allocation that does not fail: without memory, tcm says so and ends.
#pragma once

#include <stddef.h>

// Zeroed.
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
void *reallocate(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
// With a closing NUL.
char *copy_text(const char *text, size_t size) __attribute__((returns_nonnull));
