/*
 * Records what a fork touches: files, ports, servers, children and settings.
 *
 * The library is preloaded into a fork's process and into its descendants, and stands in front of
 * libc's functions. Each notes what it is about to do in the fork's log, and may then be kept
 * waiting by the runner. They run wherever libc's would, also in signal handlers and after vfork,
 * so nothing here allocates, takes a lock, keeps a file open or changes errno.
 */
#ifndef ISORUN_RECORD_H
#define ISORUN_RECORD_H

#define _GNU_SOURCE
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* As in clone.h: releases before glibc 2.34 have these in libdl, under another version. */
#if __GLIBC_PREREQ(2, 34)
__asm__(".symver dlsym,dlsym@");
__asm__(".symver dlvsym,dlvsym@");
__asm__(".symver dlerror,dlerror@");
__asm__(".symver dlinfo,dlinfo@");
__asm__(".symver dladdr1,dladdr1@");
__asm__(".symver dladdr,dladdr@");
#endif

#define EXPORTED __attribute__((visibility("default")))

/* The variable that names the log, and what goes before the name of a program's own LD_PRELOAD. */
#define LOG_VARIABLE "ISORUN_TOUCH_LOG"
#define KEPT_PREFIX "ISORUN_OWN_"

/* The runner's Touch.Kind says what each means. */
enum kind {
  LOOKED = 'l',
  READ = 'r',
  LISTED = 'd',
  APPENDED = 'a',
  ENTRY = 'e',
  CREATED = 'n',
  OVERWRITTEN = 'o',
  CHANGED = 'w',
  DELETED = 'x',
  TREE = 't',
  BOUND = 'b',
  GIVEN = 'g',
  CONNECTED = 'c',
  KNOCKED = 'k',
  UNSEEN = 'u',
  ADDRESS = 'A',
  CHILD = 'p',
  SETTING_READ = 'v',
  SETTING_SET = 's',
  SETTING_CACHED = 'C',
  SETTING_LATE = 'L',
  LOADED = 'y',
  EXITED = 'z',
  CLASS_DEFINED = 'D',
  CLASS_SCANNED = 'S',
  CLASS_READ = 'R',
  EXECUTED = 'M',
  SAW_LINES = 'T',
};

/* log.c */

bool log_open(const char *path);
bool log_is_on(void);
const char *log_path(void);
const char *log_library(void);
/* Whether the path is beneath one of the run's own directories. */
bool log_is_private(const char *path);
/* Whether the fork has made a symbolic link, which may lead out of those directories. */
bool log_has_links(void);
void log_set_has_links(void);
bool log_is_first_process(void);
/* Makes the calling thread the one that runs the tests. */
void log_lead(void);
/*
 * Appends a record unless this process has before, and waits until the fork may go on. Returns
 * false if the runner refuses the touch, which it does only for a connection.
 */
bool note(enum kind kind, const char *name);
/* The parts of note, for callers that know only afterwards whether a record need be repeated. */
bool is_noted(enum kind kind, const char *name);
bool note_again(enum kind kind, const char *name);
void set_noted(enum kind kind, const char *name);
/* Whether this fork or one beside it may have appended to the file. */
bool log_shows_appending(const char *name);
/* Tells the runner that the attempt does not count, and ends it if that leaves nothing behind. */
void log_give_up(void);

/* names.c: a set of hashes */

struct name_set;
extern struct name_set noted_names, cached_names;
uint64_t hash_of(const char *name);
bool set_has(const struct name_set *set, uint64_t hash);
void set_add(struct name_set *set, uint64_t hash);
void set_clear(struct name_set *set);

/* paths.c */

bool starts_with(const char *text, const char *start);
bool is_beneath(const char *path, const char *directory);
bool is_class_file(const char *path);
/* Notes a path, which starts from an open directory or from AT_FDCWD, and where links lead it. */
bool note_path(enum kind kind, int directory, const char *path);
/* Notes the file that a descriptor has open. */
void note_descriptor(enum kind kind, int fd);
/* Whether the path is of a file that a running fork may be adding to. */
bool may_be_growing(int directory, const char *path);
/* Whether this process has touched the path in that way. */
bool has_noted(enum kind kind, int directory, const char *path);
/* Writes up to PATH_MAX bytes. Returns the length, or -1 if the descriptor has no path. */
long path_of(int fd, char *into);
/* The S_IFMT bits of what is at the path, without following a last link; 0 if nothing is. */
unsigned type_at(int directory, const char *path);

/* settings.c */

/* Opens the log that the environment names, unless that has been tried. */
void start_recording(void);
void setting_read(const char *name);
void setting_set(const char *name);
/* A clone must not change a class file that its template has read or looked for. */
void class_file_touched(const char *path, bool changes);
/* Any other file that a warm-up has read or missed counts as a setting that it has cached. */
void file_touched(const char *path, bool changes);
/* While a template warms up, what it reads counts as cached. While isorun acts, nothing counts. */
enum phase { TESTING, WARMING, ISORUN };
void set_phase(enum phase next);
bool is_testing(void);
bool is_warming(void);
/* Whether a test has changed the environment through libc. */
bool has_set_variable(void);
const char *variable_in(char *const *environment, const char *name);

/* programs.c */

/*
 * Whether the library can be preloaded into a program and sees what that does. If so, `first` gets
 * the name of a library that has to come before it, or an empty string.
 */
bool is_recordable(const char *program, char *first, size_t size);

/* jvm.c */

/* Binds the worker's native methods if this is the path that it looks at to ask for that. */
void jvm_notice(const char *path);
/* The calling thread's JNIEnv, or NULL. */
void *jvm_of_thread(void);

/* libraries.c */

/* The path of the library that has this code, or "". */
const char *library_of(const void *code);

/* loggers.c */

/* Whether Java code of a logging library has led to the wrapper that returns to this address. */
bool is_called_by_logger(const void *return_address);
/* Whether the code at this address may tell a test the size that it takes from a descriptor. */
bool may_tell_size(const void *return_address);

/* probes.c */

/* `env` is the caller's JNIEnv. The directory is the runner's ProbeStore. */
void probes_start(void *env, const char *directory);
/* If probes are on, gives a jclass the code that its file has now. Returns false if it cannot. */
bool probes_redefine(void *type, const char *path);
/* If probes are on and this is a class file, notes what it is opened for. */
void probes_notice(int directory, const char *path);

/* wrapping.c */

/* On the supported processors, each wrapped function takes its arguments in six registers. */
typedef long (*any_function)(long, long, long, long, long, long);
struct wrapped {
  const char *name, *version;
  any_function next;
} __attribute__((aligned(32)));
/* The function that the wrapper stands in front of, or NULL. */
any_function next_of(struct wrapped *function);

/*
 * Defines libc's function NAME. It runs BEFORE on the arguments a to f, calls the real one, and
 * runs AFTER on `result`. INSTEAD stands in where this libc has none.
 */
#define WRAP_FULLY(NAME, VERSION, BEFORE, INSTEAD, AFTER)                                          \
  __attribute__((section("isorun_wrapped"), used)) static struct wrapped real_##NAME = {           \
      #NAME, VERSION, NULL};                                                                       \
  EXPORTED long wrap_##NAME(long, long, long, long, long, long) __asm__(#NAME);                    \
  long wrap_##NAME(long a, long b, long c, long d, long e, long f) {                               \
    int saved_errno = errno;                                                                       \
    any_function next = next_of(&real_##NAME);                                                     \
    bool recording = log_is_on();                                                                  \
    if (recording) {                                                                               \
      BEFORE;                                                                                      \
    }                                                                                              \
    errno = saved_errno;                                                                           \
    long result = next != NULL ? next(a, b, c, d, e, f) : (INSTEAD);                               \
    saved_errno = errno;                                                                           \
    if (recording) {                                                                               \
      AFTER;                                                                                       \
    }                                                                                              \
    errno = saved_errno;                                                                           \
    return result;                                                                                 \
  }
#define UNSUPPORTED (errno = ENOSYS, -1)
#define WRAP_OR(NAME, BEFORE, INSTEAD) WRAP_FULLY(NAME, NULL, BEFORE, INSTEAD, )
#define WRAP(NAME, BEFORE) WRAP_OR(NAME, BEFORE, UNSUPPORTED)
#define TEXT(argument) ((const char *)(argument))

#endif
