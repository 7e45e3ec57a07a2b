/*
 * Variables and system properties: the library's own, which it hides, and those that a fork reads
 * and sets. A property's name starts with "-D", and "*" in place of a name stands for all.
 */
#include "record.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static _Atomic enum phase phase;
static atomic_bool has_cached, variable_set;

static char **entry_of(char *const *environment, const char *name) {
  size_t length = strlen(name);
  for (char *const *entry = environment; entry != NULL && *entry != NULL; entry++) {
    if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=') {
      return (char **)entry;
    }
  }
  return NULL;
}

const char *variable_in(char *const *environment, const char *name) {
  char *const *entry = entry_of(environment, name);
  return entry == NULL ? NULL : *entry + strlen(name) + 1;
}

/* In place, because main gets the same array, and /proc/self/environ shows the same text. */
static void remove_entry(char **entry) {
  memset(*entry, 0, strlen(*entry));
  do {
    entry[0] = entry[1];
  } while (*entry++ != NULL);
}

/* Whoever preloads the library keeps the program's own LD_PRELOAD under a longer name. */
void start_recording(void) {
  static atomic_bool tried;
  if (environ == NULL || atomic_exchange(&tried, true)) {
    return;
  }
  char **entry = entry_of(environ, LOG_VARIABLE);
  if (entry == NULL) {
    return;
  }
  log_open(variable_in(entry, LOG_VARIABLE));
  remove_entry(entry);
  if ((entry = entry_of(environ, "LD_PRELOAD")) != NULL) {
    remove_entry(entry);
  }
  if ((entry = entry_of(environ, KEPT_PREFIX "LD_PRELOAD")) != NULL) {
    memset(*entry, 0, strlen(KEPT_PREFIX));
    *entry += strlen(KEPT_PREFIX);
  }
}

void set_phase(enum phase next) { phase = next; }

bool is_testing(void) { return phase == TESTING; }

bool is_warming(void) { return phase == WARMING; }

void setting_read(const char *name) {
  if (phase == ISORUN) {
    return;
  }
  note(SETTING_READ, name);
  if (phase == WARMING) {
    note(SETTING_CACHED, name);
    set_add(&cached_names, hash_of(name) | 1);
    has_cached = true;
  }
}

static bool is_cached(const char *name) {
  const char *all = strncmp(name, "-D", 2) == 0 ? "-D*" : "*";
  return has_cached && (strcmp(name, all) == 0 || set_has(&cached_names, hash_of(name) | 1) ||
                        set_has(&cached_names, hash_of(all) | 1));
}

void setting_set(const char *name) {
  if (phase != TESTING) {
    return;
  }
  note(SETTING_SET, name);
  if (is_cached(name)) {
    note(SETTING_LATE, name);
    log_give_up();
  }
}

/* For the cloning library. The runner's Touch.PRELOADED is the same name. */
EXPORTED void isorun_loaded_too_early(void) {
  if (log_is_on()) {
    note(SETTING_LATE, "=classes");
    log_give_up();
  }
}

void class_file_touched(const char *path, bool changes) {
  if (phase == WARMING) {
    set_add(&cached_names, hash_of(path) | 1);
  } else if (changes && set_has(&cached_names, hash_of(path) | 1)) {
    isorun_loaded_too_early();
  }
}

void file_touched(const char *path, bool changes) {
  if (phase == WARMING && !changes) {
    note(SETTING_CACHED, path);
    set_add(&cached_names, hash_of(path) | 1);
  } else if (phase == TESTING && changes && set_has(&cached_names, hash_of(path) | 1)) {
    note(SETTING_LATE, path);
    log_give_up();
  }
}

/* `value` is NULL to unset it. */
static void sets(const char *name, const char *value) {
  const char *old = name == NULL ? value : variable_in(environ, name);
  if (old == NULL || value == NULL ? old != value : strcmp(old, value) != 0) {
    variable_set |= phase == TESTING;
    setting_set(name);
  }
}

bool has_set_variable(void) { return variable_set; }

static void puts_entry(const char *entry) {
  char name[256];
  size_t length = strcspn(entry, "=");
  snprintf(name, sizeof name, "%.*s", (int)length, entry);
  sets(name, entry[length] == '=' ? entry + length + 1 : NULL);
}

/* Not passed on to libc: allocators call it as they start, and dlsym would call them back. */
static char *read_variable(const char *name) {
  int saved_errno = errno;
  if (log_is_on()) {
    setting_read(name);
  }
  errno = saved_errno;
  return name[0] == '\0' ? NULL : (char *)variable_in(environ, name);
}

EXPORTED char *getenv(const char *name) { return read_variable(name); }

/* The loader preloads nothing by its path into a program that this has to protect. */
EXPORTED char *secure_getenv(const char *name) { return read_variable(name); }

static void sets_unless_there(const char *name, const char *value, bool replaces) {
  if (name != NULL && !replaces) {
    setting_read(name);
  }
  if (name != NULL && (replaces || variable_in(environ, name) == NULL)) {
    sets(name, value);
  }
}

WRAP(setenv, sets_unless_there(TEXT(a), TEXT(b), (int)c != 0))
WRAP(unsetenv, sets(TEXT(a), NULL))
WRAP(putenv, puts_entry(TEXT(a)))
WRAP(clearenv, sets("*", ""))
