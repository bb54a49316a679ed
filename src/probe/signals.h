// Lets a Node process report before a signal ends it. It then ends by that signal, as it would have at once.
#pragma once

#include <stdbool.h>

// From now on, a signal that the program does not handle halts its threads first. For the main thread.
void signals_defer(void);

// Never returns if such a signal has come.
void signals_yield(void);

// Starts a detached thread that takes none of the program's signals. False if it can't.
bool signals_start_deaf_thread(void *(*work)(void *));
