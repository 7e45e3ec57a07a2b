/*
 * Finds out what this kernel shows of a descriptor in /proc/self/fdinfo, by making one that has
 * something to show. gVisor leaves parts out, and their absence then proves nothing.
 */
#include "clone.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>

static bool shows(int fd, const char *field) {
  char path[48];
  char info[512];
  snprintf(path, sizeof path, "/proc/self/fdinfo/%d", fd);
  return read_file(path, info, sizeof info) > 0 && strstr(info, field) != NULL;
}

static bool close_if_open(int fd) { return fd < 0 || close_file(fd); }

bool kernel_shows_watches(void) {
  int epoll = epoll_create1(EPOLL_CLOEXEC);
  int counter = eventfd(0, EFD_CLOEXEC);
  struct epoll_event event = {.events = EPOLLIN};
  bool shown = epoll_ctl(epoll, EPOLL_CTL_ADD, counter, &event) == 0 && shows(epoll, "\ntfd:");
  bool closed = close_if_open(counter);
  return close_if_open(epoll) && closed && shown;
}

bool kernel_shows_locks(void) {
  int fd = open("/proc/self/stat", O_RDONLY | O_CLOEXEC);
  bool shown = fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) == 0 && shows(fd, "\nlock:");
  return close_if_open(fd) && shown;
}
