/*
 * Freezes a running JVM (the template) and forks running copies of it (clones).
 *
 * While threads are parked they may hold any lock of libc. Code that runs then, which is all of
 * threads.c, resources.c, kernel.c, pages.c and server.c, must not allocate or use stdio streams.
 */
#ifndef ISORUN_CLONE_H
#define ISORUN_CLONE_H

#define _GNU_SOURCE
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>
#include <ucontext.h>

/*
 * glibc 2.34 moved these from other libraries into libc. Earlier releases load this library only if
 * it asks for them with no version, since a version also names the file.
 */
#if __GLIBC_PREREQ(2, 34)
__asm__(".symver dlopen,dlopen@");
__asm__(".symver dladdr,dladdr@");
__asm__(".symver pthread_getspecific,pthread_getspecific@");
__asm__(".symver dlsym,dlsym@");
__asm__(".symver pthread_create,pthread_create@");
__asm__(".symver pthread_timedjoin_np,pthread_timedjoin_np@");
#endif

/* support.c */

/* Records why an operation failed, and returns false. */
bool fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* As fail, for a system call that has set errno. */
bool fail_call(const char *what);
const char *last_failure(void);
/* Reads up to size - 1 bytes and ends them with NUL. Returns the length, or -1. */
ssize_t read_file(const char *path, char *into, size_t size);
bool write_all(int fd, const void *bytes, size_t length);
bool close_file(int fd);
/* Lists a directory of /proc whose entries are numbers. Returns their count, or -1. */
int list_numbers(const char *directory, int *into, int most);
int64_t monotonic_ms(void);
void pause_us(long microseconds);
pid_t own_thread_id(void);

/* processor.c */

/* Where a thread's id is in glibc's record of it, in releases that do not say so themselves. */
extern const size_t processor_old_id_offset;
char *processor_thread_pointer(void);
/* The kernel either ends an interrupted call with EINTR, or rewinds to its instruction. */
bool processor_was_in_system_call(const ucontext_t *interrupted);
/* The raw system call. The child finds its id in *child_id. */
pid_t processor_fork(pid_t *child_id);
bool processor_register_rseq(void *area, unsigned size);

/* glibc.c; each concerns the calling thread */

bool glibc_supported(void);
/* glibc's copy of the thread's id. */
pid_t *glibc_id_word(void);
/* The word that the kernel clears when the thread ends, on which pthread_join waits. */
int *glibc_exit_word(void);
/* Has the kernel keep the current CPU's number where glibc reads it. */
void glibc_register_rseq(void);
/* For a trial clone, which runs no test afterwards. */
bool glibc_check_revived_thread(void);

/* kernel.c */

bool kernel_shows_watches(void);
bool kernel_shows_locks(void);

/* threads.c */

/* Stops every other thread inside a blocking system call. */
bool threads_park(void);
/* Lets parked threads go on. */
void threads_release(void);
/* Runs serve on the process's first thread, and returns once that has returned. */
void threads_serve(void (*serve)(void));
/* fork() for the serving thread. The child must call threads_revive. */
pid_t threads_fork(void);
bool threads_revive(void);
/* In clones, the thread with this record in HotSpot waits until threads_stop_holding. */
void threads_hold(const void *record);
void threads_stop_holding(void);

/* resources.c */

/* Lists what clones would share with the template. Fails if any of it cannot be made private. */
bool resources_inspect(const char *discarded_file);
bool resources_make_private(void);
/* Removes the files that HotSpot names after a process, for jcmd and jps. */
void resources_remove_files_of(pid_t pid);

/* samples.c */

/* Call in a template before its first fork. */
void samples_start(void);
/* Call in a template before each fork. */
void samples_apply(void);
/* Call in a clone while it has only one thread. */
void samples_begin_clone(void);
/* Call in a clone as it exits. */
void samples_report(bool jvm_has_stopped);
/* Call before a freeze, since a sample may become a template itself. */
void samples_stop(void);

/* calls.c */

enum { MOST_CALLS = 1 << 18 };

/* Takes the name and address of any of HotSpot's stubs. */
void calls_note_stub(const char *name, const void *entry);
/* Takes the JNI id of a method that is to be compiled ahead. */
void calls_note_method(const void *id);
/* Call while all threads are parked. Lists the calls that are not bound. */
void calls_find(void);
/* Call in a sample whose JVM has stopped. Notes the callee of each call that it has bound. */
void calls_report(atomic_uint callees[MOST_CALLS]);
void calls_bind(const atomic_uint callees[MOST_CALLS]);

/* pages.c */

enum { MOST_PAGES = 1 << 20 };

/* Call before a freeze, then pages_add_writable for each private mapping that can be written. */
void pages_forget(void);
void pages_add_writable(uintptr_t start, uintptr_t end, bool has_file);
/* Whether one of those that overlap this range has a file. */
bool pages_have_file(uintptr_t start, uintptr_t end);
/*
 * Call while all threads are parked. Each page in memory adds to every fork and exit, and a
 * collection leaves many that hold only zeros.
 */
void pages_drop_zeros(void);
/* Call in a sample as it exits. Counts it among the writers of each page that it has written. */
bool pages_report(atomic_uchar writers[MOST_PAGES]);
/* Chooses the pages that most of so many samples have written, and resets the counts. */
void pages_decide(atomic_uchar writers[MOST_PAGES], unsigned samples);
void pages_copy_ahead(void);

/* listeners.c */

void listeners_forget(void);
/* False unless it is a TCP socket that listens, with no caller waiting. */
bool listeners_add(int fd);
/* Frees the template's ports, before its first clone. */
bool listeners_give_up(void);
/* An unbound socket like the one that was added with this number, or -1. */
int listeners_new_socket(int fd, int status_flags);
/* Binds those sockets. It is a step of its own, since another fork may keep it waiting. */
bool listeners_listen(void);

/* server.c */

/* What the runner says about one clone. */
struct clone_request {
  const char *id, *directory, *stdout_file, *stderr_file, *error_file, *exit_file, *touch_log;
  /* NUL-separated entries: NAME=VALUE sets a variable and NAME unsets it. */
  const char *variables, *variables_end;
};

/* Returns the request in each clone. Returns NULL in the original process if it is not frozen. */
const struct clone_request *server_freeze(const char *socket_path, const char *greeting,
                                          const char *discarded_file);

/* identity.c */

/* Gives a clone its own log in the recorder's library, before its other threads go on. */
bool identity_record(const struct clone_request *request);
/* Ends a clone with status 0, without the handlers that exit() would run. */
void identity_exit_at_once(void);
/* Gives a running clone the environment, crash log and exit record that its request names. */
bool identity_adopt(const struct clone_request *request);

/* hotspot.c */

/* Call while the JVM starts, before it has other threads. */
void hotspot_inspect(void);
bool hotspot_supported(void);
/* The address of the value of a -XX flag, or NULL. */
void *hotspot_flag(const char *name);
/* Whether hotspot_work_of can be used. */
bool hotspot_counts_calls(void);
/* How often the interpreter has begun a method or one of its loops; the most if it is compiled. */
unsigned hotspot_work_of(const void *method_record);
/* The entry is NULL if the method has none. Each compilation has a number of its own. */
struct compiled_code {
  unsigned char *entry, *end;
  int number;
};
struct compiled_code hotspot_code_of(const void *method_id);
/* How many classes have been initialized. Always 0 without performance counters. */
int64_t hotspot_initialized_classes(void);
/*
 * Call while all threads are parked. Has clones get new and large pages for the heap's empty
 * regions, which is much cheaper than to copy the garbage there. Only for G1 from JDK 17 on.
 */
void hotspot_forget_free_heap(void);
void hotspot_update_process_id(void);
/* Finds how HotSpot maps a thread to its record. own_record is what Thread.eetop holds. */
bool hotspot_locate_threads(const void *own_record);
/* NULL for a thread that HotSpot does not know. */
const void *hotspot_own_record(void);
/* Tells HotSpot the calling thread's new id. */
void hotspot_update_thread_id(pid_t id);

#endif
