/*
 * Stands in for a fork's tests. It carries out each line of its input, such as
 * "read out.txt", and answers "ok" or the error. A line that starts with "&" is
 * carried out by another thread.
 */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

/* Tests keep a port for themselves on 127.0.0.1, which leaves it free on
 * 127.0.0.2. */
static int at_port(int (*call)(int, const struct sockaddr *, socklen_t),
                   int type, const char *host, const char *port) {
  struct sockaddr_in address = {
      AF_INET, htons(atoi(port)), {inet_addr(host)}, {0}};
  return call(socket(AF_INET, type, 0), (struct sockaddr *)&address,
              sizeof address);
}

static int carry_out(const char *verb, const char *what) {
#define ON(name, call)                                                         \
  if (strcmp(verb, name) == 0)                                                 \
  return call
  ON("look", access(what, F_OK));
  ON("segment", shmget(atoi(what), 0, 0) < 0 && errno != ENOENT ? -1 : 0);
  ON("memory", shm_open(what, O_RDWR, 0) < 0 && errno != ENOENT ? -1 : 0);
  ON("measure", stat(what, &(struct stat){0}));
  ON("chmod", chmod(what, 0500));
  ON("lock-log",
     flock(open(what, O_WRONLY | O_CREAT | O_APPEND, 0600), LOCK_EX));
  ON("empty-log", ftruncate(open(what, O_WRONLY | O_APPEND), 0));
  ON("read", open(what, O_RDONLY));
  ON("list", opendir(what) == NULL ? -1 : 0);
  ON("append", open(what, O_WRONLY | O_CREAT | O_APPEND, 0600));
  ON("append-locked",
     fcntl(
         open(what, O_WRONLY | O_CREAT | O_APPEND, 0600), F_SETLKW,
         &(struct flock){.l_type = F_WRLCK, .l_start = getpid(), .l_len = 1}));
  ON("overwrite", open(what, O_WRONLY | O_CREAT | O_TRUNC, 0600));
  ON("change", open(what, O_RDWR | O_CREAT, 0600));
  ON("mkdir", mkdir(what, 0700));
  ON("watch", inotify_add_watch(inotify_init(), what, IN_CREATE));
  ON("delete", unlink(what));
  ON("bind", at_port((void *)bind, SOCK_STREAM, "127.0.0.2", what));
  ON("connect", at_port((void *)connect, SOCK_STREAM, "127.0.0.1", what));
  ON("system", system(what) == 0 ? 0 : -1);
  return errno = EINVAL, -1;
}

static void *answer(void *line) {
  char *what = strchr(line, ' ');
  *what++ = '\0';
  dprintf(STDOUT_FILENO, "%s\n",
          carry_out(line, what) < 0 ? strerror(errno) : "ok");
  return NULL;
}

int main(void) {
  for (char *line; scanf(" %m[^\n]", &line) == 1;) {
    if (line[0] == '&') {
      pthread_create(&(pthread_t){0}, NULL, answer, line + 1);
    } else {
      answer(line);
    }
  }
}
