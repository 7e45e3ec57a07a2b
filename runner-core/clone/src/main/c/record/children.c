/*
 * The wrappers of libc's functions that start programs. They have the library preloaded into the
 * new program too. One that it cannot see into counts as touching everything.
 */
#include "record.h"

#include <alloca.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ADDED_ENTRIES = 3, LIBRARY_NAME_SIZE = 128, OWN_TEXT_SIZE = 2 * PATH_MAX + 256 };

/* Whether a function looks its program up on the PATH, and starts it in a new process. */
enum { SEARCHES = 1, SPAWNS = 2 };

static size_t count_of(char *const *texts) {
  size_t count = 0;
  while (texts != NULL && texts[count] != NULL) {
    count++;
  }
  return count;
}

static bool is_executable(const char *path) {
  return syscall(SYS_faccessat, AT_FDCWD, path, X_OK) == 0 && type_at(AT_FDCWD, path) != S_IFDIR;
}

/* The file that a name stands for, or NULL if starting it will fail. */
static const char *locate(const char *name, bool searches, char *into) {
  if (!searches || strchr(name, '/') != NULL) {
    note_path(READ, AT_FDCWD, name);
    return is_executable(name) ? name : NULL;
  }
  const char *path = variable_in(environ, "PATH");
  setting_read("PATH");
  for (path = path == NULL ? "/bin:/usr/bin" : path;; path++) {
    int length = (int)strcspn(path, ":");
    snprintf(into, PATH_MAX, "%.*s%s/%s", length, path, length == 0 ? "." : "", name);
    note_path(READ, AT_FDCWD, into);
    if (is_executable(into)) {
      return into;
    }
    if (*(path += length) == '\0') {
      return NULL;
    }
  }
}

/* The room that with_library needs: for the array, and then for its text. */
static size_t room_for(char *const *environment) {
  const char *own = variable_in(environment, "LD_PRELOAD");
  return (count_of(environment) + ADDED_ENTRIES + 1) * sizeof(char *) + OWN_TEXT_SIZE +
         (own == NULL ? 0 : 2 * strlen(own));
}

/* ldconfig is a static program. JNA runs it in this way, in which it only prints its cache. */
static bool lists_libraries(const char *program, char *const *arguments) {
  const char *file = strrchr(program, '/');
  return file != NULL && strcmp(file, "/ldconfig") == 0 && count_of(arguments) == 2 &&
         strcmp(arguments[1], "-p") == 0;
}

/* To load Mockito's agent, Byte Buddy starts a JVM that does nothing but attach to its parent. */
static bool only_attaches(char *const *arguments) {
  for (size_t i = 1; arguments != NULL && i <= 2 && i + 2 < count_of(arguments); i++) {
    if (strcmp(arguments[i], "-cp") == 0 &&
        strcmp(arguments[i + 2], "net.bytebuddy.agent.Attacher") == 0) {
      return true;
    }
  }
  return false;
}

/* Under a tight limit on its memory, a program would have no room for the library and the log. */
static bool has_room_to_record(void) {
  enum { LEAST_BYTES = 256 << 20 };
  struct rlimit limit;
  return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur >= LEAST_BYTES;
}

/* Notes that a program starts, and returns the environment to start it with. */
static char *const *with_library(const char *name, char *const *arguments, int how,
                                 char *const *environment, char **room) {
  char found[PATH_MAX], first[LIBRARY_NAME_SIZE];
  const char *program = name == NULL ? NULL : locate(name, (how & SEARCHES) != 0, found);
  if (program == NULL || only_attaches(arguments)) {
    return environment;
  }
  if (lists_libraries(program, arguments)) {
    note_path(READ, AT_FDCWD, "/etc/ld.so.cache");
    return environment;
  }
  if ((how & SPAWNS) != 0 || !log_is_first_process()) {
    note(CHILD, program);
  }
  /* A run of isorun inside this one has logs of its own, and another user cannot open this one. */
  if (variable_in(environment, LOG_VARIABLE) != NULL ||
      syscall(SYS_faccessat, AT_FDCWD, log_path(), W_OK) != 0 || !has_room_to_record() ||
      !is_recordable(program, first, sizeof first)) {
    note(TREE, "");
    return environment;
  }
  size_t count = count_of(environment);
  char *text = (char *)(room + count + ADDED_ENTRIES + 1);
  char **next = room;
  const char *own = variable_in(environment, "LD_PRELOAD");
  for (size_t i = 0; i < count; i++) {
    *next++ = environment[i];
    if (environment[i] + strlen("LD_PRELOAD=") == own) {
      text += 1 + sprintf(next[-1] = text, KEPT_PREFIX "%s", environment[i]);
    }
  }
  text += 1 + sprintf(*next++ = text, "LD_PRELOAD=%s:%s", own != NULL && *own != '\0' ? own : first,
                      log_library());
  sprintf(*next++ = text, LOG_VARIABLE "=%s", log_path());
  *next = NULL;
  return room;
}

/* On the stack, since a child of vfork shares its parent's heap. */
#define PASS_ON(name, arguments, how, environment)                                                 \
  environment =                                                                                    \
      (long)with_library(TEXT(name), (char *const *)arguments, how, (char *const *)environment,    \
                         alloca(room_for((char *const *)environment)))

static const char *path_of_descriptor(long fd, char *into) {
  sprintf(into, "/proc/self/fd/%d", (int)fd);
  return into;
}

WRAP(execve, PASS_ON(a, b, 0, c))
WRAP(execvpe, PASS_ON(a, b, SEARCHES, c))
WRAP(fexecve, PASS_ON(path_of_descriptor(a, (char[32]){0}), b, 0, c))
WRAP_FULLY(posix_spawn, "GLIBC_2.15", PASS_ON(b, e, SPAWNS, f), ENOSYS, )
WRAP_FULLY(posix_spawnp, "GLIBC_2.15", PASS_ON(b, e, SPAWNS | SEARCHES, f), ENOSYS, )

/* libc's own forms of these would go round the wrappers above. */
EXPORTED int execv(const char *path, char *const arguments[]) {
  return (int)wrap_execve((long)path, (long)arguments, (long)environ, 0, 0, 0);
}

EXPORTED int execvp(const char *name, char *const arguments[]) {
  return (int)wrap_execvpe((long)name, (long)arguments, (long)environ, 0, 0, 0);
}

static int exec_listed(any_function exec, const char *name, const char *first, va_list rest,
                       bool has_environment) {
  va_list counted;
  size_t count = 1;
  va_copy(counted, rest);
  while (va_arg(counted, const char *) != NULL) {
    count++;
  }
  va_end(counted);
  const char *arguments[count + 1];
  arguments[0] = first;
  for (size_t i = 1; i <= count; i++) {
    arguments[i] = va_arg(rest, const char *);
  }
  char **environment = has_environment ? va_arg(rest, char **) : environ;
  return (int)exec((long)name, (long)arguments, (long)environment, 0, 0, 0);
}

#define LISTED_FORM(NAME, exec, has_environment)                                                   \
  EXPORTED int NAME(const char *name, const char *first, ...) {                                    \
    va_list rest;                                                                                  \
    va_start(rest, first);                                                                         \
    int result = exec_listed(exec, name, first, rest, has_environment);                            \
    va_end(rest);                                                                                  \
    return result;                                                                                 \
  }
LISTED_FORM(execl, wrap_execve, false)
LISTED_FORM(execlp, wrap_execvpe, false)
LISTED_FORM(execle, wrap_execve, true)

static char *append_quoted(char *end, const char *text) {
  *end++ = '\'';
  for (; *text != '\0'; text++) {
    end = *text == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, text, 1);
  }
  return stpcpy(end, "' ");
}

/* libc starts the shell unseen. So that one is told to start another, which has the library. */
static const char *through_recorded_shell(const char *command, char **room, char *line) {
  char *const *environment = with_library("/bin/sh", NULL, SPAWNS, environ, room);
  if (environment == environ) {
    return command;
  }
  char *end = stpcpy(line, "export ");
  for (size_t i = 0; environment[i] != NULL; i++) {
    if (i >= count_of(environ) || environment[i] != environ[i]) {
      end = append_quoted(end, environment[i]);
    }
  }
  stpcpy(append_quoted(stpcpy(end, "; exec /bin/sh -c "), command), "sh");
  return line;
}

#define IN_SHELL(command)                                                                          \
  if (command != 0)                                                                                \
  command = (long)through_recorded_shell(TEXT(command), alloca(room_for(environ)),                 \
                                         alloca(4 * (room_for(environ) + strlen(TEXT(command)))))

WRAP(system, IN_SHELL(a))
WRAP(popen, IN_SHELL(a))
