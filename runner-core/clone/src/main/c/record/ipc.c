/*
 * The wrappers of libc's functions for named shared memory, semaphores and message queues. Each
 * such object goes by a path in /dev/shm, where libc keeps some of them out of the other wrappers'
 * sight.
 */
#include "record.h"

#include <stdio.h>
#include <string.h>
#include <sys/ipc.h>

static void uses_named(const char *prefix, const char *name) {
  char path[300];
  snprintf(path, sizeof path, "/dev/shm/%s%s", prefix, name + strspn(name, "/"));
  note(CHANGED, path);
}

static void uses_keyed(const char *prefix, long key) {
  if ((key_t)key != IPC_PRIVATE) {
    char digits[16];
    snprintf(digits, sizeof digits, "%08x", (unsigned)key);
    uses_named(prefix, digits);
  }
}

WRAP(shm_open, uses_named("", TEXT(a)))
WRAP(shm_unlink, uses_named("", TEXT(a)))
WRAP_OR(sem_open, uses_named("sem.", TEXT(a)), 0)
WRAP(sem_unlink, uses_named("sem.", TEXT(a)))
WRAP(shmget, uses_keyed("System V memory ", a))
WRAP(semget, uses_keyed("System V semaphores ", a))
WRAP(msgget, uses_keyed("System V queue ", a))
