/* Turns the paths that a program gives into the names that all forks would know them by. */
#include "record.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { OPENAT2 = 437, RESOLVE_NO_LINKS = 4 };

bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

bool is_beneath(const char *path, const char *directory) {
  return starts_with(path, directory) && strchr("/", path[strlen(directory)]) != NULL;
}

bool is_class_file(const char *path) {
  const char *dot = strrchr(path, '.');
  return dot != NULL && strcmp(dot, ".class") == 0;
}

/* Those of the system and the JVM's tools, and the NVIDIA driver's daemon. */
static bool is_ignored(const char *path) {
  const char *file = strrchr(path, '/') + 1;
  return is_beneath(path, "/proc") || is_beneath(path, "/sys") ||
         (is_beneath(path, "/dev") && !is_beneath(path, "/dev/shm")) ||
         starts_with(path, "/tmp/hsperfdata_") || starts_with(file, ".java_pid") ||
         starts_with(file, ".attach_pid") || strstr(path, "/nvidia-persistenced/") != NULL;
}

long path_of(int fd, char *into) {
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
static bool resolve(int directory, const char *path, bool follows_last, char *name) {
  size_t length = strlen(path);
  long fd = follows_last ? syscall(SYS_openat, directory, path, O_PATH | O_CLOEXEC) : -1;
  for (strcpy(name, path); fd < 0; fd = syscall(SYS_openat, directory, name, O_PATH | O_CLOEXEC)) {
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

/* No more than a name needs, since the caller's stack may be a small one. */
static size_t size_for(const char *path) { return PATH_MAX + strlen(path) + 4; }

static bool note_link_target(enum kind kind, int directory, const char *path) {
  if (!may_have_link(directory, path)) {
    return true;
  }
  char name[size_for(path)];
  bool follows_last = kind != DELETED && kind != TREE && kind != ENTRY;
  if (!resolve(directory, path, follows_last, name) || is_ignored(name) || log_is_private(name)) {
    return true;
  }
  name_for(kind, name);
  return note(kind, name);
}

static bool is_path(const char *path) {
  return path != NULL && path[0] != '\0' && strlen(path) < PATH_MAX;
}

static bool make_absolute(int directory, const char *path, char *name) {
  name[0] = '\0';
  if (path[0] != '/' && path_of(directory, name) < 0) {
    return false;
  }
  extend(name, path);
  return true;
}

bool may_be_growing(int directory, const char *path) {
  if (!is_path(path)) {
    return false;
  }
  char name[size_for(path)];
  return make_absolute(directory, path, name) && log_shows_appending(name) &&
         !is_noted(READ, name) && type_at(directory, path) == S_IFREG;
}

bool has_noted(enum kind kind, int directory, const char *path) {
  if (!is_path(path)) {
    return false;
  }
  char name[size_for(path)];
  return make_absolute(directory, path, name) && is_noted(kind, name);
}

/* Those that are the same on every machine, or stand for the process's own streams. */
static bool is_plain_device(const char *name) {
  static const char *const plain[] = {"null", "zero", "full",  "random", "urandom", "tty",
                                      "pts",  "fd",   "stdin", "stdout", "stderr",  "shm"};
  for (size_t i = 0; i < sizeof plain / sizeof *plain; i++) {
    if (is_beneath(name + strlen("/dev/"), plain[i])) {
      return true;
    }
  }
  return false;
}

/* Forks may share a device such as a GPU, but what it does for them cannot be seen. */
static bool note_device(enum kind kind, char *name) {
  unsigned type = type_at(AT_FDCWD, name);
  if (kind != LOOKED && type != 0 && type != S_IFDIR) {
    return note(UNSEEN, name);
  }
  if (kind == LISTED) {
    name_for(kind, name);
  }
  return note(kind == LISTED ? LISTED : LOOKED, name);
}

bool note_path(enum kind kind, int directory, const char *path) {
  if (!is_path(path)) {
    return true;
  }
  char name[size_for(path)];
  if (!make_absolute(directory, path, name)) {
    return true;
  }
  if (log_is_private(name)) {
    return !log_has_links() || note_link_target(kind, directory, path);
  }
  if (is_ignored(name)) {
    bool counts = is_beneath(name, "/dev") && (strcmp(name, "/dev") == 0 || !is_plain_device(name));
    return !counts || note_device(kind, name);
  }
  name_for(kind, name);
  /* The target first: once the name is noted, other threads pass without a look. */
  return (is_noted(kind, name) && !log_has_links() && !is_class_file(name) && !is_warming()) ||
         (note_link_target(kind, directory, path) && note(kind, name));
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
