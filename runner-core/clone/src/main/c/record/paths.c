/* Turns the paths that a program gives into the names that all forks would know them by. */
#include "record.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { NAME_SIZE = 2 * PATH_MAX + 4, OPENAT2 = 437, RESOLVE_NO_LINKS = 4 };

static bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

bool is_beneath(const char *path, const char *directory) {
  return starts_with(path, directory) && strchr("/", path[strlen(directory)]) != NULL;
}

/* Those of the system, the run and the JVM's tools, and the NVIDIA driver's daemon. */
static bool is_ignored(const char *path) {
  const char *file = strrchr(path, '/') + 1;
  return is_beneath(path, "/proc") || is_beneath(path, "/sys") ||
         (is_beneath(path, "/dev") && !is_beneath(path, "/dev/shm")) || log_is_private(path) ||
         starts_with(path, "/tmp/hsperfdata_") || starts_with(file, ".java_pid") ||
         starts_with(file, ".attach_pid") || strstr(path, "/nvidia-persistenced/") != NULL;
}

/* Returns the length of the path, or -1 if the descriptor has none. */
static long path_of(int fd, char *into) {
  long length;
  if (fd == AT_FDCWD) {
    length = syscall(SYS_getcwd, into, PATH_MAX) - 1;
  } else {
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    length = syscall(SYS_readlinkat, AT_FDCWD, link, into, PATH_MAX - 1);
  }
  into[length < 0 ? 0 : length] = '\0';
  return into[0] == '/' ? length : -1;
}

/* Adds a relative path to a name, leaving out "." and taking a step back for "..". */
static void extend(char *name, const char *path) {
  char *end = name + (strcmp(name, "/") == 0 ? 0 : strlen(name));
  for (size_t length; *(path += strspn(path, "/")) != '\0'; path += length) {
    length = strcspn(path, "/");
    if (length == 2 && path[0] == '.' && path[1] == '.') {
      while (end > name && *--end != '/') {
      }
    } else if (length != 1 || path[0] != '.') {
      *end++ = '/';
      end = mempcpy(end, path, length);
    }
  }
  strcpy(end, end == name ? "/" : "");
}

/* One system call tells of most paths that they have none. */
static bool may_have_link(int directory, const char *path) {
  const uint64_t how[] = {O_PATH | O_CLOEXEC, 0, RESOLVE_NO_LINKS};
  long fd = syscall(OPENAT2, directory, path, how, sizeof how);
  if (fd >= 0) {
    syscall(SYS_close, fd);
  }
  return fd < 0 && errno != ENOENT && errno != ENOTDIR;
}

/* The name with its links followed, as far as it exists. */
static bool resolve(int directory, const char *path, char *name) {
  size_t length = strlen(path);
  long fd;
  strcpy(name, path);
  while ((fd = syscall(SYS_openat, directory, name, O_PATH | O_CLOEXEC)) < 0) {
    const char *slash = memrchr(path, '/', length);
    if (slash == NULL || slash == path) {
      return false;
    }
    name[length = (size_t)(slash - path)] = '\0';
  }
  bool found = path_of((int)fd, name) >= 0;
  syscall(SYS_close, fd);
  extend(name, path + length);
  return found;
}

/* A directory's list of names is known by its path with a slash at the end. */
static void name_for(enum kind kind, char *name) {
  if (kind == ENTRY) {
    strrchr(name, '/')[1] = '\0';
  } else if (kind == LISTED && name[1] != '\0') {
    strcat(name, "/");
  }
}

void note_path(enum kind kind, int directory, const char *path) {
  char name[NAME_SIZE];
  name[0] = '\0';
  if (path == NULL || path[0] == '\0' || strlen(path) >= PATH_MAX ||
      (path[0] != '/' && path_of(directory, name) < 0)) {
    return;
  }
  extend(name, path);
  if (is_ignored(name)) {
    return;
  }
  name_for(kind, name);
  if (is_noted(kind, name)) {
    return;
  }
  note(kind, name);
  if (may_have_link(directory, path) && resolve(directory, path, name) && !is_ignored(name)) {
    name_for(kind, name);
    note(kind, name);
  }
}

void note_descriptor(enum kind kind, int fd) {
  char path[PATH_MAX];
  if (path_of(fd, path) >= 0) {
    note_path(kind, AT_FDCWD, path);
  }
}

unsigned type_at(int directory, const char *path) {
  struct stat status;
  return syscall(SYS_newfstatat, directory, path, &status, AT_SYMLINK_NOFOLLOW) == 0
             ? status.st_mode & S_IFMT
             : 0;
}
