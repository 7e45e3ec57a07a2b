/*
 * The libraries that a fork's first process has loaded or sought, which the loader opens by system
 * calls of its own, and the note that the process has exited in order.
 */
#include "record.h"

#include <fcntl.h>
#include <gnu/libc-version.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Takes the address of code, and leaves its library's name there. */
static int find_library(struct dl_phdr_info *library, size_t size, void *wanted) {
  (void)size;
  const void **code = wanted;
  for (int i = 0; i < library->dlpi_phnum; i++) {
    const ElfW(Phdr) *part = &library->dlpi_phdr[i];
    if (part->p_type == PT_LOAD &&
        (ElfW(Addr)) * code - library->dlpi_addr - part->p_vaddr < part->p_memsz) {
      *code = library->dlpi_name;
      return 1;
    }
  }
  return 0;
}

/* Not by dladdr, whose lock a library's constructor holds while it may wait for this thread. */
const char *library_of(const void *code) {
  return dl_iterate_phdr(find_library, &code) == 0 ? "" : code;
}

/* Calls `take` with the text of each entry of a library's dynamic section that has this tag. */
static void with_texts(const struct dl_phdr_info *library, long tag,
                       void (*take)(const char *text, const char *library, const char *name),
                       const char *name) {
  for (const ElfW(Phdr) *part = library->dlpi_phdr; part < library->dlpi_phdr + library->dlpi_phnum;
       part++) {
    if (part->p_type != PT_DYNAMIC) {
      continue;
    }
    const ElfW(Dyn) *first = (const ElfW(Dyn) *)(library->dlpi_addr + part->p_vaddr);
    ElfW(Addr) texts = 0;
    for (const ElfW(Dyn) *entry = first; entry->d_tag != DT_NULL; entry++) {
      texts = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : texts;
    }
    /* The loader has made this an address, unless the section is read-only. */
    texts += texts < library->dlpi_addr ? library->dlpi_addr : 0;
    for (const ElfW(Dyn) *entry = first; entry->d_tag != DT_NULL; entry++) {
      if (entry->d_tag == tag) {
        take((const char *)texts + entry->d_un.d_val, library->dlpi_name, name);
      }
    }
  }
}

/* Writes the directory of a library, or of the program if it has no name. Returns the length. */
static size_t origin_of(const char *library, char into[PATH_MAX]) {
  long length = library[0] != '\0'
                    ? snprintf(into, PATH_MAX, "%s", library)
                    : syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", into, PATH_MAX);
  const char *slash = length <= 0 || length >= PATH_MAX ? NULL : memrchr(into, '/', (size_t)length);
  return slash == NULL ? 0 : (size_t)(slash - into);
}

/* Notes a name in each directory of a search path, since a library may appear there later. */
static void note_places(const char *places, const char *library, const char *name) {
  for (const char *place = places, *end; place != NULL; place = *end == '\0' ? NULL : end + 1) {
    char path[PATH_MAX];
    end = strchrnul(place, ':');
    size_t origin = starts_with(place, "$ORIGIN")     ? strlen("$ORIGIN")
                    : starts_with(place, "${ORIGIN}") ? strlen("${ORIGIN}")
                                                      : 0;
    size_t used = origin == 0 ? 0 : origin_of(library, path);
    size_t rest = (size_t)(end - place) - origin;
    if (memchr(place + origin, '$', rest) != NULL) {
      note(UNSEEN, "where the loader looks for libraries");
    } else {
      snprintf(path + used, sizeof path - used, "%.*s%s%s", (int)rest, place + origin,
               end == place ? "" : "/", name);
      note_path(LOADED, AT_FDCWD, path);
    }
  }
}

/* The search paths of all libraries hold those that count. The loader's own list has gaps. */
static int note_places_of(struct dl_phdr_info *library, size_t size, void *name) {
  (void)size;
  with_texts(library, DT_RPATH, note_places, name);
  with_texts(library, DT_RUNPATH, note_places, name);
  return 0;
}

static void note_needed(const char *name, const char *library, const char *unused) {
  (void)unused;
  note_places(variable_in(environ, "LD_LIBRARY_PATH"), library, name);
  dl_iterate_phdr(note_places_of, (void *)name);
}

static int note_library(struct dl_phdr_info *library, size_t size, void *unused) {
  (void)size;
  if (strchr(library->dlpi_name, '/') != NULL) {
    note_path(LOADED, AT_FDCWD, library->dlpi_name);
  }
  with_texts(library, DT_NEEDED, note_needed, unused);
  return 0;
}

static int count_loads(struct dl_phdr_info *library, size_t size, void *count) {
  (void)size;
  *(unsigned long long *)count = library->dlpi_adds;
  return 1;
}

/* A clone inherits its template's notes, and so adds to them only if it has loaded more. */
static void note_libraries(void) {
  static _Atomic unsigned long long noted_loads;
  unsigned long long loads = 0;
  dl_iterate_phdr(count_loads, &loads);
  if (log_is_first_process() && loads != noted_loads) {
    note_path(LOADED, AT_FDCWD, "/etc/ld.so.cache");
    dl_iterate_phdr(note_library, NULL);
    noted_loads = loads;
  }
}

/* For the cloning library, before a freeze. */
EXPORTED void isorun_note_libraries(void) {
  if (log_is_on()) {
    note_libraries();
  }
}

/* What this unloads is no longer there to be noted at the end. */
WRAP(dlclose, note_libraries())

/* The system's own directories come last, so they count only for a name that may be missed. */
__attribute__((noinline)) static void note_search(const char *name) {
  int saved_errno = errno;
  if (strchr(name, '/') != NULL) {
    note_path(LOADED, AT_FDCWD, name);
  } else {
    note_needed(name, "", NULL);
    note_places("$ORIGIN:/lib:/usr/lib", library_of(gnu_get_libc_version), name);
  }
  errno = saved_errno;
}

/* It has to end in a jump: the real one takes the search path of whoever it will return to. */
EXPORTED long wrap_dlopen(long name, long flags) __asm__("dlopen");
long wrap_dlopen(long name, long flags) {
  __attribute__((section("isorun_wrapped"), used)) static struct wrapped real = {"dlopen", NULL,
                                                                                 NULL};
  any_function next = next_of(&real);
  if (name != 0 && log_is_on() && log_is_first_process()) {
    note_search(TEXT(name));
  }
  return next == NULL ? 0 : next(name, flags, 0, 0, 0, 0);
}

__attribute__((destructor)) static void end(void) {
  if (log_is_on() && log_is_first_process()) {
    note_libraries();
    note_again(EXITED, "");
  }
}
