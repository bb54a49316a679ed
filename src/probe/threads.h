// Halts Node's threads: each reports what it ran, and then stands still until it is terminated, so that nothing runs
// after its report. A busy thread is reached by a V8 interrupt, and an idle one through its event loop.
#pragma once

#include "probe/napi.h"

#define ALL_THREADS UINT32_MAX

// Makes the calling thread one that can be halted. `report` returns false to put that off until threads_serve().
void threads_attach(napi_env env, uint32_t id, napi_value report);
void threads_detach(void);

// Halts the calling thread now, if it was asked to.
void threads_serve(void);

// Asks another thread, or ALL_THREADS but the caller, to halt. One that has not attached yet halts when it does.
void threads_ask(uint32_t id);

// Waits until they have. One that is stuck outside JavaScript is given up on, and leaves no report.
void threads_await(uint32_t id);
