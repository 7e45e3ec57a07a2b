/*
 * Records which files a test's set-up writes, so that the runner can put them back for each clone.
 *
 * The JDK does all file I/O in libjava and libnio. Their tables of imported functions are pointed
 * at the wrappers here for the time of the set-up. A record is one letter, a path and a NUL.
 */
#include "clone.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  MAX_PATCHES = 64,
  PAGE = 4096,
  OVERWRITTEN = 'w',
  OPENED = 'o',
  APPENDED = 'a',
  DELETED = 'd'
};

static char log_path[PATH_MAX];
static char java_library[PATH_MAX];
static atomic_bool incomplete;
static struct {
  uintptr_t *entry;
  uintptr_t original;
  bool read_only;
} patches[MAX_PATCHES];
static int patch_count;

/* Passes on the result of a call, and records its path if the call succeeded. */
static int record(int result, char kind, int directory, const char *path) {
  if (result < 0) {
    return result;
  }
  int saved_errno = errno;
  char line[2 * PATH_MAX] = {kind};
  size_t length = 1;
  if (directory != AT_FDCWD && path[0] != '/') {
    char link[48];
    snprintf(link, sizeof link, "/proc/self/fd/%d", directory);
    ssize_t count = readlink(link, line + 1, PATH_MAX - 2);
    incomplete |= count < 0;
    length += count < 0 ? 0 : (size_t)count;
    line[length++] = '/';
  }
  snprintf(line + length, PATH_MAX, "%s", path);
  int fd = open(log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  bool written = fd >= 0 && write_all(fd, line, strlen(line) + 1);
  if ((fd >= 0 && !close_file(fd)) || !written) {
    incomplete = true;
  }
  errno = saved_errno;
  return result;
}

static int recording_openat(int directory, const char *path, int flags, mode_t mode) {
  int fd = openat(directory, path, flags, mode);
  bool writes = (flags & O_ACCMODE) != O_RDONLY;
  int kind = (flags & O_TRUNC) != 0 ? OVERWRITTEN : (flags & O_APPEND) != 0 ? APPENDED : OPENED;
  return writes ? record(fd, (char)kind, directory, path) : fd;
}

static int recording_open(const char *path, int flags, mode_t mode) {
  return recording_openat(AT_FDCWD, path, flags, mode);
}

static int recording_mkdir(const char *path, mode_t mode) {
  return record(mkdir(path, mode), OPENED, AT_FDCWD, path);
}

static int recording_rename(const char *from, const char *to) {
  return record(record(rename(from, to), DELETED, AT_FDCWD, from), OVERWRITTEN, AT_FDCWD, to);
}

static int recording_symlink(const char *target, const char *path) {
  return record(symlink(target, path), OVERWRITTEN, AT_FDCWD, path);
}

static int recording_link(const char *target, const char *path) {
  return record(link(target, path), OVERWRITTEN, AT_FDCWD, path);
}

static int recording_unlinkat(int directory, const char *path, int flags) {
  return record(unlinkat(directory, path, flags), DELETED, directory, path);
}

static int recording_unlink(const char *path) { return recording_unlinkat(AT_FDCWD, path, 0); }

static int recording_rmdir(const char *path) {
  return recording_unlinkat(AT_FDCWD, path, AT_REMOVEDIR);
}

static int recording_remove(const char *path) {
  return record(remove(path), DELETED, AT_FDCWD, path);
}

static uintptr_t wrapper_of(const char *name) {
  const struct {
    const char *name;
    uintptr_t wrapper;
  } wrappers[] = {
      {"open", (uintptr_t)recording_open},         {"open64", (uintptr_t)recording_open},
      {"openat", (uintptr_t)recording_openat},     {"openat64", (uintptr_t)recording_openat},
      {"mkdir", (uintptr_t)recording_mkdir},       {"rename", (uintptr_t)recording_rename},
      {"symlink", (uintptr_t)recording_symlink},   {"link", (uintptr_t)recording_link},
      {"unlinkat", (uintptr_t)recording_unlinkat}, {"unlink", (uintptr_t)recording_unlink},
      {"rmdir", (uintptr_t)recording_rmdir},       {"remove", (uintptr_t)recording_remove},
  };
  for (size_t i = 0; i < sizeof wrappers / sizeof *wrappers; i++) {
    if (strcmp(wrappers[i].name, name) == 0) {
      return wrappers[i].wrapper;
    }
  }
  return 0;
}

static bool set_entry(uintptr_t *entry, uintptr_t value, bool read_only) {
  void *page = (void *)((uintptr_t)entry & ~(uintptr_t)(PAGE - 1));
  if (read_only && mprotect(page, PAGE, PROT_READ | PROT_WRITE) != 0) {
    return fail_call("mprotect");
  }
  *entry = value;
  return !read_only || mprotect(page, PAGE, PROT_READ) == 0 || fail_call("mprotect");
}

static const ElfW(Phdr) * segment_of(const struct dl_phdr_info *library, ElfW(Word) type) {
  for (int i = 0; i < library->dlpi_phnum; i++) {
    if (library->dlpi_phdr[i].p_type == type) {
      return &library->dlpi_phdr[i];
    }
  }
  return NULL;
}

static ElfW(Xword) dynamic_value(const struct dl_phdr_info *library, ElfW(Sxword) tag) {
  const ElfW(Phdr) *segment = segment_of(library, PT_DYNAMIC);
  const ElfW(Dyn) *entry = (const ElfW(Dyn) *)(library->dlpi_addr + segment->p_vaddr);
  while (entry->d_tag != DT_NULL && entry->d_tag != tag) {
    entry++;
  }
  return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

static void patch_table(const struct dl_phdr_info *library, ElfW(Sxword) table, ElfW(Sxword) size) {
  const ElfW(Rela) *relocations = (const ElfW(Rela) *)dynamic_value(library, table);
  const ElfW(Sym) *symbols = (const ElfW(Sym) *)dynamic_value(library, DT_SYMTAB);
  const char *names = (const char *)dynamic_value(library, DT_STRTAB);
  const ElfW(Phdr) *fixed = segment_of(library, PT_GNU_RELRO);
  for (size_t i = 0; i < dynamic_value(library, size) / sizeof *relocations; i++) {
    ElfW(Addr) offset = relocations[i].r_offset;
    uintptr_t wrapper = wrapper_of(names + symbols[ELF64_R_SYM(relocations[i].r_info)].st_name);
    if (wrapper == 0) {
      continue;
    }
    uintptr_t *entry = (uintptr_t *)(library->dlpi_addr + offset);
    bool read_only = fixed != NULL && offset >= fixed->p_vaddr &&
                     offset / PAGE < (fixed->p_vaddr + fixed->p_memsz) / PAGE;
    uintptr_t original = *entry;
    if (patch_count == MAX_PATCHES || !set_entry(entry, wrapper, read_only)) {
      incomplete = true;
      return;
    }
    patches[patch_count].entry = entry;
    patches[patch_count].original = original;
    patches[patch_count++].read_only = read_only;
  }
}

static bool is_named(const struct dl_phdr_info *library, const char *name) {
  const char *slash = strrchr(library->dlpi_name, '/');
  return slash != NULL && strcmp(slash + 1, name) == 0;
}

static int find_java_library(struct dl_phdr_info *library, size_t size, void *unused) {
  (void)size;
  (void)unused;
  if (is_named(library, "libjava.so")) {
    snprintf(java_library, sizeof java_library, "%s", library->dlpi_name);
  }
  return 0;
}

static int patch_library(struct dl_phdr_info *library, size_t size, void *unused) {
  (void)size;
  (void)unused;
  if (is_named(library, "libjava.so") || is_named(library, "libnio.so")) {
    patch_table(library, DT_JMPREL, DT_PLTRELSZ);
    patch_table(library, DT_RELA, DT_RELASZ);
  }
  return 0;
}

bool writes_record(const char *log_file) {
  char nio_library[PATH_MAX + 16];
  snprintf(log_path, sizeof log_path, "%s", log_file);
  incomplete = false;
  dl_iterate_phdr(find_java_library, NULL);
  const char *slash = strrchr(java_library, '/');
  if (slash == NULL) {
    return fail("libjava.so was not found");
  }
  /* Loading it runs none of its code: the JVM calls JNI_OnLoad when Java asks for the library. */
  snprintf(nio_library, sizeof nio_library, "%.*s/libnio.so", (int)(slash - java_library),
           java_library);
  // cppcheck-suppress leakReturnValNotUsed ; it stays loaded
  if (dlopen(nio_library, RTLD_LAZY) == NULL) {
    return fail("%s cannot be loaded", nio_library);
  }
  dl_iterate_phdr(patch_library, NULL);
  return patch_count > 0 || fail("the files that it writes cannot be watched");
}

bool writes_stop(void) {
  bool restored = true;
  for (; patch_count > 0; patch_count--) {
    int last = patch_count - 1;
    restored &= set_entry(patches[last].entry, patches[last].original, patches[last].read_only);
  }
  return restored && (!incomplete || fail("the files that it wrote could not be recorded"));
}
