// Keeps V8's optimizer out of a process's start. There it compiles the hot spots of Node's module loader, which are
// cold again when it has finished: a tenth of a small test's CPU time.
#pragma once

// Turns it off until the process has used some CPU time. Call it once, before any other thread runs JavaScript.
void optimizer_hold(void);

// Ends that now, if it has not ended.
void optimizer_release(void);
