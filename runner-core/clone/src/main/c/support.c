/* Error text and file helpers that take no lock of libc. */
#include "clone.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static char failure[1024];

bool fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (vsnprintf(failure, sizeof failure, format, arguments) < 0) {
    failure[0] = '\0';
  }
  va_end(arguments);
  return false;
}

/* The number only: strerror may load a message catalog. */
bool fail_call(const char *what) { return fail("%s failed with errno %d", what, errno); }

const char *last_failure(void) { return failure; }

bool close_file(int fd) { return close(fd) == 0 || errno == EINTR || fail_call("close"); }

ssize_t read_file(const char *path, char *into, size_t size) {
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) {
    fail_call(path);
    return -1;
  }
  size_t length = 0;
  ssize_t count;
  do {
    count = read(fd, into + length, size - 1 - length);
    length += count > 0 ? (size_t)count : 0;
  } while ((count > 0 && length < size - 1) || (count < 0 && errno == EINTR));
  into[length] = '\0';
  bool complete = count >= 0 || fail_call(path);
  return close_file(fd) && complete ? (ssize_t)length : -1;
}

bool write_all(int fd, const void *bytes, size_t length) {
  for (size_t done = 0; done < length;) {
    ssize_t count = write(fd, (const char *)bytes + done, length - done);
    if (count < 0 && errno != EINTR) {
      return fail_call("write");
    }
    done += count > 0 ? (size_t)count : 0;
  }
  return true;
}

static int number_of(const char *digits) {
  int number = 0;
  for (; *digits != '\0'; digits++) {
    number = number * 10 + (*digits - '0');
  }
  return number;
}

int list_numbers(const char *directory, int *into, int most) {
  int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (fd < 0) {
    fail_call(directory);
    return -1;
  }
  char entries[4096] __attribute__((aligned(8)));
  int count = 0;
  long length;
  while ((length = syscall(SYS_getdents64, fd, entries, sizeof entries)) > 0) {
    for (long at = 0; at < length;) {
      const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
      if (entry->d_name[0] != '.' && count++ < most) {
        into[count - 1] = number_of(entry->d_name);
      }
      at += entry->d_reclen;
    }
  }
  bool complete = (length == 0 || fail_call(directory)) &&
                  (count <= most || fail("%s has over %d entries", directory, most));
  return close_file(fd) && complete ? count : -1;
}

int64_t monotonic_ms(void) {
  struct timespec now;
  /* Without a clock, every deadline has passed. */
  return clock_gettime(CLOCK_MONOTONIC, &now) == 0 ? now.tv_sec * 1000 + now.tv_nsec / 1000000
                                                   : INT64_MAX / 2;
}

pid_t own_thread_id(void) { return (pid_t)syscall(SYS_gettid); }

void pause_us(long microseconds) {
  struct timespec left = {0, microseconds * 1000};
  while (nanosleep(&left, &left) != 0 && errno == EINTR) {
  }
}
