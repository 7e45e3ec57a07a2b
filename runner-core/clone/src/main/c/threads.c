/*
 * Parks all threads in a signal handler, and starts them again in a forked process.
 *
 * A parked thread saves its registers and what the kernel keeps for it. In a clone, a new kernel
 * thread takes over the old stack and thread pointer, and returns from the handler.
 */
#include "clone.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
  MAX_THREADS = 1024,
  /* How many times in a row all threads must be seen asleep. */
  QUIET_SCANS = 2,
  ANSWER_LIMIT_MS = 2000,
  BUSY_LIMIT_MS = 3000,
  COMPILE_LIMIT_MS = 20000,
  REVIVAL_FAILED = 70,
};
#define PARK_SIGNAL (SIGRTMIN + 7)

enum phase { RUNNING, PARKING, SERVING };
enum slot_state { UNUSED, SIGNALLED, SAVING, PARKED, UNSAFE };

/* Lives on the stack of its thread. */
struct saved_thread {
  ucontext_t context;
  char *thread_pointer;
  pid_t *id_word;
  int *exit_word;
  void *robust_list;
  size_t robust_size;
  char name[16];
  char start_stack[2048] __attribute__((aligned(16)));
};

static struct slot {
  pid_t id;
  atomic_int state;
  struct saved_thread *saved;
} slots[MAX_THREADS];

static atomic_int slot_count, phase, in_handler;
static void (*server)(void);
static struct sigaction previous_action;
static bool handler_installed;

static void set_phase(enum phase next) {
  atomic_store(&phase, (int)next);
  if (syscall(SYS_futex, &phase, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0) < 0) {
    _exit(REVIVAL_FAILED);
  }
}

/* Returns when threads may run again: in this process after a release, or in a clone. */
static void wait_until_running(void) {
  for (int now; (now = atomic_load(&phase)) != RUNNING;) {
    if (now == SERVING && own_thread_id() == getpid()) {
      server();
      set_phase(RUNNING);
    } else if (syscall(SYS_futex, &phase, FUTEX_WAIT_PRIVATE, now, NULL, NULL, 0) < 0 &&
               errno != EAGAIN && errno != EINTR) {
      _exit(REVIVAL_FAILED);
    }
  }
}

/* Saves the calling thread and waits. With starts_server, it is the last thread to do so. */
__attribute__((noinline)) static void park(struct slot *slot, bool safe, bool starts_server) {
  struct saved_thread self = {.thread_pointer = processor_thread_pointer(),
                              .id_word = glibc_id_word(),
                              .exit_word = glibc_exit_word()};
  volatile bool saved = false;
  volatile bool usable = safe && *self.id_word == slot->id && prctl(PR_GET_NAME, self.name) == 0 &&
                         syscall(SYS_get_robust_list, 0, &self.robust_list, &self.robust_size) == 0;
  slot->saved = &self;
  /* A revived thread continues from here. */
  // cppcheck-suppress getcontextCalled ; nothing else saves a whole thread
  if (getcontext(&self.context) != 0) {
    usable = false;
  }
  if (!saved) {
    saved = true;
    atomic_store(&slot->state, usable ? PARKED : UNSAFE);
    if (starts_server) {
      set_phase(usable ? SERVING : RUNNING);
    }
  }
  wait_until_running();
  slot->saved = NULL;
}

static void on_park_signal(int signal, siginfo_t *info, void *interrupted) {
  (void)signal;
  (void)info;
  int saved_errno = errno;
  pid_t id = own_thread_id();
  atomic_fetch_add(&in_handler, 1);
  for (int i = 0; i < atomic_load(&slot_count); i++) {
    int expected = SIGNALLED;
    /* A signal that arrives after its attempt was given up finds no slot in that state. */
    if (slots[i].id == id && atomic_compare_exchange_strong(&slots[i].state, &expected, SAVING)) {
      /* Anywhere else it may hold a lock that records its owner's id, which changes in a clone. */
      park(&slots[i], processor_was_in_system_call(interrupted), false);
      break;
    }
  }
  atomic_fetch_sub(&in_handler, 1);
  errno = saved_errno;
}

/* Whether all other threads sleep. If not, names one that does not, a JIT compiler if any. */
static bool others_sleep(char busy[16]) {
  static int ids[MAX_THREADS];
  int count = list_numbers("/proc/self/task", ids, MAX_THREADS);
  bool asleep = count > 0;
  for (int i = 0; i < count && strstr(busy, "Compiler") == NULL; i++) {
    char path[48];
    char line[128];
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", ids[i]);
    if (ids[i] == own_thread_id() || read_file(path, line, sizeof line) <= 0) {
      continue;
    }
    const char *name = strchr(line, '(');
    const char *name_end = strrchr(line, ')');
    if (name != NULL && name_end != NULL && name_end[2] != 'S') {
      snprintf(busy, 16, "%.*s", (int)(name_end - name - 1), name + 1);
      asleep = false;
    }
  }
  return asleep;
}

/* One attempt. It fails if a thread was running, or started or ended meanwhile. */
static bool try_parking(void) {
  static int ids[MAX_THREADS];
  int count = list_numbers("/proc/self/task", ids, MAX_THREADS);
  if (count < 0) {
    return false;
  }
  for (int i = 0; i < count; i++) {
    slots[i].id = ids[i];
    atomic_store(&slots[i].state, ids[i] == own_thread_id() ? SAVING : SIGNALLED);
  }
  atomic_store(&slot_count, count);
  atomic_store(&phase, PARKING);
  int64_t deadline = monotonic_ms() + ANSWER_LIMIT_MS;
  for (int i = 0; i < count; i++) {
    if (ids[i] != own_thread_id() && syscall(SYS_tgkill, getpid(), ids[i], PARK_SIGNAL) != 0) {
      return fail_call("tgkill");
    }
  }
  for (int i = 0; i < count; i++) {
    while (ids[i] != own_thread_id() && atomic_load(&slots[i].state) != PARKED) {
      if (atomic_load(&slots[i].state) == UNSAFE) {
        return fail("one of its threads keeps running");
      }
      if (monotonic_ms() >= deadline || syscall(SYS_tgkill, getpid(), ids[i], 0) != 0) {
        return fail("one of its threads does not answer signals");
      }
      pause_us(100);
    }
  }
  return list_numbers("/proc/self/task", ids, MAX_THREADS) == count ||
         fail("it keeps starting threads");
}

void threads_release(void) {
  for (int i = 0; i < atomic_load(&slot_count); i++) {
    int expected = SIGNALLED;
    atomic_compare_exchange_strong(&slots[i].state, &expected, UNUSED);
  }
  set_phase(RUNNING);
  while (atomic_load(&in_handler) > 0) {
    pause_us(100);
  }
}

bool threads_park(void) {
  struct sigaction action = {.sa_sigaction = on_park_signal, .sa_flags = SA_RESTART | SA_SIGINFO};
  if (!handler_installed) {
    if (sigfillset(&action.sa_mask) != 0 || sigaction(PARK_SIGNAL, NULL, &previous_action) != 0) {
      return fail_call("sigaction");
    }
    if (previous_action.sa_handler != SIG_DFL) {
      return fail("signal %d is in use", PARK_SIGNAL);
    }
    if (sigaction(PARK_SIGNAL, &action, NULL) != 0) {
      return fail_call("sigaction");
    }
    handler_installed = true;
  }
  while (atomic_load(&in_handler) > 0) {
    pause_us(100);
  }
  /* Work that is still queued for the JIT would be done again in every clone. */
  int64_t start = monotonic_ms();
  int64_t compiled_at = start;
  for (int quiet = 0;; pause_us(1000)) {
    char busy[16] = "";
    quiet = others_sleep(busy) ? quiet + 1 : 0;
    if (quiet >= QUIET_SCANS) {
      if (try_parking()) {
        return true;
      }
      threads_release();
    } else if (busy[0] != '\0') {
      fail("its thread \"%s\" keeps running", busy);
    }
    int64_t now = monotonic_ms();
    compiled_at = strstr(busy, "Compiler") == NULL ? compiled_at : now;
    if (now - compiled_at >= BUSY_LIMIT_MS || now - start >= COMPILE_LIMIT_MS) {
      return false;
    }
  }
}

static struct slot *slot_of(pid_t id) {
  for (int i = 0; i < atomic_load(&slot_count); i++) {
    if (slots[i].id == id) {
      return &slots[i];
    }
  }
  return NULL;
}

void threads_serve(void (*serve)(void)) {
  sigset_t all;
  sigset_t before;
  if (sigfillset(&all) != 0 || sigprocmask(SIG_SETMASK, &all, &before) != 0) {
    fail_call("sigprocmask");
    return;
  }
  server = serve;
  fail("the state of its main thread cannot be saved");
  park(slot_of(own_thread_id()), own_thread_id() != getpid(), true);
  if (sigprocmask(SIG_SETMASK, &before, NULL) != 0) {
    _exit(REVIVAL_FAILED);
  }
}

static struct slot *first_thread;

/* Not glibc's fork(), which takes locks that parked threads may hold, and reuses their stacks. */
pid_t threads_fork(void) {
  first_thread = slot_of(getpid());
  return processor_fork(first_thread->saved->id_word);
}

/* The records in HotSpot of the threads that a clone holds back. They are only compared. */
static const void *held_threads[MAX_THREADS];
static int held_count;
static atomic_int holding;

void threads_hold(const void *record) {
  if (record != NULL && held_count < MAX_THREADS) {
    held_threads[held_count++] = record;
    atomic_store(&holding, 1);
  }
}

void threads_stop_holding(void) {
  atomic_store(&holding, 0);
  if (syscall(SYS_futex, &holding, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0) < 0) {
    _exit(REVIVAL_FAILED);
  }
}

static void wait_while_held(const void *record) {
  for (int i = 0; i < held_count; i++) {
    while (held_threads[i] == record && atomic_load(&holding) != 0) {
      if (syscall(SYS_futex, &holding, FUTEX_WAIT_PRIVATE, 1, NULL, NULL, 0) < 0 &&
          errno != EAGAIN && errno != EINTR) {
        _exit(REVIVAL_FAILED);
      }
    }
  }
}

static int resume(void *saved) {
  const struct saved_thread *self = saved;
  if (syscall(SYS_set_robust_list, self->robust_list, self->robust_size) == 0 &&
      prctl(PR_SET_NAME, self->name) == 0) {
    glibc_register_rseq();
    hotspot_update_thread_id(own_thread_id());
    wait_while_held(hotspot_own_record());
    setcontext(&self->context);
  }
  _exit(REVIVAL_FAILED);
}

bool threads_revive(void) {
  const struct saved_thread *self = first_thread->saved;
  syscall(SYS_set_tid_address, self->exit_word);
  if (syscall(SYS_set_robust_list, self->robust_list, self->robust_size) != 0) {
    return fail_call("set_robust_list");
  }
  /* Keeps the new threads waiting until all of them have their ids. */
  atomic_store(&phase, PARKING);
  for (struct slot *slot = slots; slot < slots + atomic_load(&slot_count); slot++) {
    struct saved_thread *thread = slot->saved;
    if (slot != first_thread) {
      pid_t id =
          clone(resume, thread->start_stack + sizeof thread->start_stack,
                CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM |
                    CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID,
                thread, thread->id_word, thread->thread_pointer, thread->exit_word);
      if (id < 0) {
        return fail_call("starting a thread");
      }
    }
  }
  handler_installed = false;
  return sigaction(PARK_SIGNAL, &previous_action, NULL) == 0 || fail_call("sigaction");
}
