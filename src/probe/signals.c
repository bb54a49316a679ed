#include "probe/signals.h"

#include "probe/probe.h"
#include "probe/threads.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

enum { ASK_POLLS = 1000, ASK_POLL_NS = 100000 };

// Those that end a process by default, and come from outside its code.
static const int deferrable[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR2, SIGALRM, SIGVTALRM, SIGXCPU, SIGPWR};

static pid_t owner;                     // the process that defers: not a child between fork and exec
static struct sigaction intended[NSIG]; // what the program set, where the probe's handler stands in for it
static void (*node_exit_handler)(int);  // resets the terminal and raises the signal again
static sem_t arrived;
static atomic_int fatal_signal;
static atomic_bool threads_asked;

static int real_sigaction(int number, const struct sigaction *action, struct sigaction *previous) {
  return REAL_AS(__typeof__(&sigaction), "sigaction")(number, action, previous);
}

static void die(int number) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  real_sigaction(number, &intended[number], NULL);
  pthread_sigmask(SIG_UNBLOCK, &only, NULL);
  raise(number);
}

// Halting threads takes locks, which a handler must not.
static void *halt_and_die(void *unused) {
  while (sem_wait(&arrived) != 0) continue;
  threads_ask(ALL_THREADS);
  threads_asked = true;
  threads_await(ALL_THREADS);
  die(fatal_signal);
  return unused;
}

static void on_signal(int number) {
  KEEP_ERRNO;
  int none = 0;
  if (getpid() != owner) {
    die(number);
  } else if (atomic_compare_exchange_strong(&fatal_signal, &none, number)) {
    sem_post(&arrived);
    // The program is to get no further. The wait is bounded, since this thread may hold one of those locks.
    for (int poll = 0; poll < ASK_POLLS && !threads_asked; poll++)
      nanosleep(&(struct timespec){.tv_nsec = ASK_POLL_NS}, NULL);
  }
}

static bool is_deferred(int number, const struct sigaction *action) {
  if (action->sa_handler != SIG_DFL && action->sa_handler != node_exit_handler) return false;
  for (size_t index = 0; index < sizeof deferrable / sizeof *deferrable; index++)
    if (deferrable[index] == number) return true;
  return false;
}

// The program sees its own actions only. When it drops a listener, the probe's handler is back at once.
WRAP(int, sigaction, (int number, const struct sigaction *action, struct sigaction *previous)) {
  if (!owner || owner != getpid()) return real_sigaction(number, action, previous);
  static const struct sigaction deferring = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
  bool deferred = action && is_deferred(number, action);
  struct sigaction before;
  if (real_sigaction(number, deferred ? &deferring : action, &before) != 0) return -1;
  if (before.sa_handler == on_signal) before = intended[number];
  if (deferred) intended[number] = *action;
  if (previous) *previous = before;
  return 0;
}

bool signals_start_deaf_thread(void *(*work)(void *)) {
  sigset_t all, mask;
  pthread_t thread;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &mask);
  bool started = pthread_create(&thread, NULL, work, NULL) == 0;
  if (started) pthread_detach(thread);
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
  return started;
}

void signals_defer(void) {
  struct sigaction action;
  if (owner || sem_init(&arrived, 0, 0) != 0 || !signals_start_deaf_thread(halt_and_die)) return;
  real_sigaction(SIGTERM, NULL, &action);
  if (action.sa_flags & SA_RESETHAND) node_exit_handler = action.sa_handler;
  owner = getpid();
  for (size_t index = 0; index < sizeof deferrable / sizeof *deferrable; index++) {
    wrap_sigaction(deferrable[index], NULL, &action);
    wrap_sigaction(deferrable[index], &action, NULL);
  }
}

void signals_yield(void) {
  while (fatal_signal) pause();
}
