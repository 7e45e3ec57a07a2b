/*
 * All that depends on how glibc keeps a thread. None of it is a public interface, so each fact is
 * put to the test before a freeze relies on it.
 */
#include "clone.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <pthread.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
  /* Earlier releases also cache the process id. */
  OLDEST_MINOR = 25,
  RSEQ_MIN_SIZE = 32,
  RSEQ_REGISTRATION_FAILED = -2,
  JOIN_LIMIT_SECONDS = 2,
};

static size_t id_offset;
static const ptrdiff_t *rseq_offset;
static const unsigned *rseq_size;

pid_t *glibc_id_word(void) { return (pid_t *)((char *)pthread_self() + id_offset); }

/* Up to glibc 2.42 it is the id itself, which is the best guess where the kernel does not tell. */
int *glibc_exit_word(void) {
  int *word = NULL;
  return prctl(PR_GET_TID_ADDRESS, &word, 0, 0, 0) == 0 ? word : glibc_id_word();
}

void glibc_register_rseq(void) {
  if (rseq_offset == NULL || rseq_size == NULL || *rseq_size == 0) {
    return;
  }
  int32_t *area = (int32_t *)(processor_thread_pointer() + *rseq_offset);
  if (!processor_register_rseq(area, *rseq_size < RSEQ_MIN_SIZE ? RSEQ_MIN_SIZE : *rseq_size)) {
    /* glibc then asks for the CPU's number by a system call. */
    area[1] = RSEQ_REGISTRATION_FAILED;
  }
}

static void *end_like_a_revived_thread(void *unused) {
  syscall(SYS_set_tid_address, glibc_exit_word());
  return unused;
}

static bool can_join_revived_threads(const char *version) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, end_like_a_revived_thread, NULL) != 0) {
    return fail("it cannot start a thread");
  }
  struct timespec deadline = {.tv_sec = time(NULL) + JOIN_LIMIT_SECONDS + 1};
  return pthread_timedjoin_np(thread, NULL, &deadline) == 0 ||
         fail("with glibc %s, this kernel does not tell how a thread's end is awaited", version);
}

bool glibc_supported(void) {
  const char *version = gnu_get_libc_version();
  int minor = 0;
  for (const char *digit = version + 2; *digit >= '0' && *digit <= '9'; digit++) {
    minor = minor * 10 + (*digit - '0');
  }
  if (version[0] != '2' || minor < OLDEST_MINOR) {
    return fail("it needs glibc 2.%d or later, and this is %s", OLDEST_MINOR, version);
  }
  rseq_offset = dlsym(RTLD_DEFAULT, "__rseq_offset");
  rseq_size = dlsym(RTLD_DEFAULT, "__rseq_size");
  /* Since 2.34, glibc describes the field for debuggers: its bits, its count and its offset. */
  const uint32_t *id_field = dlsym(RTLD_DEFAULT, "_thread_db_pthread_tid");
  id_offset = id_field == NULL ? processor_old_id_offset : id_field[2];
  if (*glibc_id_word() != own_thread_id()) {
    return fail("glibc %s lays out its threads in an unknown way", version);
  }
  return can_join_revived_threads(version);
}

/* A lock that checks its owner takes the id from glibc's copy, and keeps it in a public field. */
static bool knows_own_id(void) {
  pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
  if (pthread_mutex_lock(&lock) != 0) {
    return false;
  }
  bool known = lock.__data.__owner == own_thread_id();
  return pthread_mutex_unlock(&lock) == 0 && known;
}

/* Moves the thread to two CPUs in turn, and leaves it there. A stale number cannot match both. */
static bool knows_own_cpu(void) {
  cpu_set_t allowed = {0};
  if (syscall(SYS_sched_getaffinity, 0, sizeof allowed, &allowed) < 0) {
    return true;
  }
  int checked = 0;
  for (size_t cpu = 0; cpu < CPU_SETSIZE && checked < 2; cpu++) {
    cpu_set_t one = {0};
    CPU_SET(cpu, &one);
    unsigned actual;
    if (CPU_ISSET(cpu, &allowed) && syscall(SYS_sched_setaffinity, 0, sizeof one, &one) == 0 &&
        syscall(SYS_getcpu, &actual, NULL, NULL) == 0) {
      checked++;
      if (actual == cpu && sched_getcpu() != (int)cpu) {
        return false;
      }
    }
  }
  return true;
}

bool glibc_check_revived_thread(void) {
  return (knows_own_id() || fail("glibc has kept the template's id for a thread")) &&
         (knows_own_cpu() || fail("glibc has kept the template's CPU for a thread"));
}
