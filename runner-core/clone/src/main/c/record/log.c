/*
 * The fork's log, and the board that all forks of a run share. Both are files that the runner makes
 * and each process maps, so a record outlasts a crash. The runner's TouchLog and Board are the
 * other side.
 *
 * The board only spares a fork from asking the runner about each record. For a name's hash it holds
 * the latest forks that have touched such a name. A fork writes its record, marks the board and
 * then reads it; so of two that meet, at least one asks, and the runner finds the other's record.
 */
#include "record.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
  LOG_SIZE = 16 << 20,
  /* Kept for the records that say that the log is full. */
  LAST_ROOM = 1 << 16,
  NEVER_USED = 4096,
  POPULATE_WRITE = 23,
  CELLS = 1 << 13,
};

struct log {
  /* Forks are numbered as they start. None before `oldest` was running when this one did. */
  uint32_t fork, oldest;
  /* A record's offset, at or before the end. */
  _Atomic uint32_t next;
  _Atomic int32_t first_process;
  atomic_bool asks_always, closed, changed_outside, given_up, has_links;
  /* The paths of this library, of the board or none, and of the private directories, then "". */
  char paths[];
};

enum state { UNWRITTEN = 0, CHECKING = '?', ASKING = 'a', DONE = 'd', REFUSED = 'r' };

struct record {
  /* With the name's NUL. The next record starts at a multiple of four. */
  _Atomic uint32_t size;
  _Atomic char state;
  char kind;
  bool by_leading_thread;
  char name[];
};

enum use { LOOK, OBSERVE, ADD, CHANGE, USES, NONE = USES };

struct board {
  _Atomic uint64_t questions;
  /* Set by the runner for names that it keeps for a fork. */
  atomic_bool reserved[CELLS];
  /* The two highest numbers of forks. */
  _Atomic uint64_t users[CELLS][USES];
};

static struct log *fork_log;
static struct board *board;
static char own_path[PATH_MAX];
static const char *private_directories;
static atomic_bool is_full;
static _Atomic pthread_t leading_thread;

static void *map(const char *path, void *old, size_t size) {
  long fd = syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);
  if (fd < 0) {
    return NULL;
  }
  long at = syscall(SYS_mmap, old, size, PROT_READ | PROT_WRITE,
                    MAP_SHARED | (old == NULL ? 0 : MAP_FIXED), fd, 0);
  syscall(SYS_close, fd);
  /* Reading ahead would fill megabytes of the sparse file with zeros. */
  return at == -1 || syscall(SYS_madvise, at, size, MADV_RANDOM) != 0 ? NULL : (void *)at;
}

bool log_open(const char *path) {
  struct log *opened = strlen(path) < PATH_MAX ? map(path, fork_log, LOG_SIZE) : NULL;
  if (opened == NULL) {
    return false;
  }
  const char *text = opened->paths + strlen(opened->paths) + 1;
  if (*text != '\0') {
    if ((board = map(text, board, sizeof *board)) == NULL) {
      return false;
    }
  } else if (board != NULL) {
    syscall(SYS_munmap, board, sizeof *board);
    board = NULL;
  }
  private_directories = text + strlen(text) + 1;
  strcpy(own_path, path);
  if (fork_log == NULL) {
    log_lead();
  }
  /* A clone takes the place of the set-up that it comes from. */
  if (fork_log != NULL || opened->first_process == 0) {
    opened->first_process = getpid();
  }
  fork_log = opened;
  return true;
}

/* For the cloning library: gives a clone, whose other threads are still parked, its own log. */
EXPORTED bool isorun_record_into(const char *path) {
  set_clear(&noted_names);
  is_full = false;
  return log_open(path);
}

bool log_is_on(void) {
  if (fork_log == NULL) {
    start_recording();
  }
  return fork_log != NULL && !fork_log->closed;
}

const char *log_path(void) { return own_path; }

const char *log_library(void) { return fork_log->paths; }

bool log_is_private(const char *path) {
  for (const char *own = private_directories; *own != '\0'; own += strlen(own) + 1) {
    if (is_beneath(path, own)) {
      return true;
    }
  }
  return false;
}

bool log_has_links(void) { return fork_log->has_links; }

void log_set_has_links(void) { fork_log->has_links = true; }

bool log_is_first_process(void) { return getpid() == fork_log->first_process; }

void log_lead(void) { leading_thread = pthread_self(); }

/* On a full disk, writing to a new page of the file would raise SIGBUS. */
static bool has_pages(uint32_t from, uint32_t to) {
  uint32_t size = (uint32_t)getpagesize();
  uint32_t page = (from + size - 1) / size * size;
  return page > to ||
         syscall(SYS_madvise, (char *)fork_log + page, to - page + 1, POPULATE_WRITE) == 0 ||
         errno != EFAULT;
}

/* Takes the end of the log by setting a size there. NULL if that is beyond `limit`. */
static struct record *reserve(uint32_t size, uint32_t limit, uint32_t spare) {
  for (uint32_t at = fork_log->next, taken = 0;; at += (taken + 3) & ~3u, taken = 0) {
    struct record *record = (struct record *)((char *)fork_log + at);
    if (at + size > limit || !has_pages(at + spare, at + size + spare + 8)) {
      return NULL;
    }
    if (atomic_compare_exchange_strong(&record->size, &taken, size)) {
      fork_log->next = at + ((size + 3) & ~3u);
      return record;
    }
  }
}

static enum use use_of(enum kind kind) {
  switch (kind) {
  case LOOKED:
    return LOOK;
  case READ:
  case LISTED:
  case KNOCKED:
    return OBSERVE;
  case APPENDED:
  case ENTRY:
  case GIVEN:
    return ADD;
  case CREATED:
  case OVERWRITTEN:
  case CHANGED:
  case DELETED:
  case TREE:
  case BOUND:
  case CONNECTED:
    return CHANGE;
  default:
    return NONE;
  }
}

static void mark(_Atomic uint64_t *users) {
  uint64_t self = fork_log->fork;
  for (uint64_t old = *users;;) {
    uint64_t highest = old >> 32;
    uint64_t marked = self > highest ? self << 32 | highest : highest << 32 | self;
    if (self == highest || self <= (uint32_t)old ||
        atomic_compare_exchange_weak(users, &old, marked)) {
      return;
    }
  }
}

static bool has_other(uint64_t users) {
  uint32_t other = users >> 32 == fork_log->fork ? (uint32_t)users : (uint32_t)(users >> 32);
  return other >= fork_log->oldest;
}

static size_t cell_of(const char *name) { return (hash_of(name) >> 16) % CELLS; }

bool log_shows_appending(const char *name) {
  return board != NULL && (uint32_t)(board->users[cell_of(name)][ADD] >> 32) >= fork_log->oldest;
}

static bool has_to_ask(enum kind kind, enum use use, const char *name) {
  size_t cell = cell_of(name);
  _Atomic uint64_t *users = board->users[cell];
  mark(&users[use]);
  return kind == TREE || fork_log->asks_always || board->reserved[cell] ||
         has_other(users[CHANGE]) || (use == CHANGE && has_other(users[LOOK])) ||
         (use >= ADD && has_other(users[OBSERVE])) ||
         ((use == OBSERVE || use == CHANGE) && has_other(users[ADD]));
}

/* The runner answers, closes the log or ends the fork. So does its death, through the reaper. */
static void ask(struct record *record) {
  record->state = ASKING;
  board->questions++;
  for (long pause_ns = 50000; atomic_load(&record->state) == ASKING && !fork_log->closed;) {
    syscall(SYS_nanosleep, &(struct timespec){0, pause_ns}, NULL);
    pause_ns += pause_ns < 5000000 ? pause_ns / 4 : 0;
  }
}

bool note_again(enum kind kind, const char *name) {
  enum { ROOM_TO_SAY_SO = 256 };
  if (is_full) {
    return true;
  }
  size_t size = offsetof(struct record, name) + strlen(name) + 1;
  struct record *record =
      size < LAST_ROOM ? reserve((uint32_t)size, LOG_SIZE - LAST_ROOM, ROOM_TO_SAY_SO) : NULL;
  bool overflows = record == NULL;
  if (overflows) {
    kind = TREE;
    name = "";
    record = reserve(offsetof(struct record, name) + 1, LOG_SIZE - NEVER_USED, 0);
  }
  if (record != NULL) {
    enum use use = use_of(kind);
    strcpy(record->name, name);
    record->kind = (char)kind;
    record->by_leading_thread = pthread_self() == leading_thread && log_is_first_process();
    record->state = CHECKING;
    if (use != NONE && board != NULL && has_to_ask(kind, use, name)) {
      ask(record);
    } else {
      record->state = DONE;
    }
    if (use == CHANGE || kind == APPENDED) {
      fork_log->changed_outside = true;
    }
  }
  is_full |= overflows;
  return record == NULL || record->state != REFUSED;
}

static uint64_t key_of(enum kind kind, const char *name) {
  return (hash_of(name) + kind) * 0x9e3779b97f4a7c15u | 1;
}

bool is_noted(enum kind kind, const char *name) {
  return is_full || set_has(&noted_names, key_of(kind, name));
}

void set_noted(enum kind kind, const char *name) { set_add(&noted_names, key_of(kind, name)); }

bool note(enum kind kind, const char *name) {
  /* Each time, since a set-up may have touched the file before its class is loaded ahead. */
  if (use_of(kind) != NONE && is_class_file(name)) {
    class_file_touched(name, use_of(kind) == CHANGE);
  } else if (use_of(kind) != NONE && name[0] == '/' && kind != LISTED && kind != ENTRY) {
    file_touched(name, use_of(kind) >= ADD);
  }
  if (!is_noted(kind, name) && !note_again(kind, name)) {
    return false;
  }
  set_noted(kind, name);
  return true;
}

void log_give_up(void) {
  fork_log->given_up = true;
  fork_log->asks_always = true;
  if (!fork_log->changed_outside) {
    kill(getpid(), SIGKILL);
  }
}
