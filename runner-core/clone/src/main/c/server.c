/*
 * The frozen template's side of its connection to the runner.
 *
 * The runner sends requests: a 32-bit length, then the NUL-terminated fields of a clone_request.
 * A length of 0 tells the process to go on running instead. The template sends lines: a greeting,
 * then "started ID PID", "failed ID REASON" and "exited PID CODE". It exits when the runner closes
 * the connection, or dies.
 */
#include "clone.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CLONE_FAILED = 70, LINE_SIZE = 1200 };

static int control = -1;
static int signals = -1;
static const char *first_line;
static char request_bytes[1 << 22];
static struct clone_request request;
static bool is_clone;
static bool has_cloned;

/* Weak, since the recorder is a library of its own, which the runner has preloaded. */
extern void isorun_note_libraries(void) __attribute__((weak, visibility("default")));

static bool send_line(const char *line) {
  for (size_t done = 0, length = strlen(line); done < length;) {
    ssize_t count = send(control, line + done, length - done, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) {
      return fail_call("send");
    }
    done += count > 0 ? (size_t)count : 0;
  }
  return true;
}

static bool receive(void *into, size_t length) {
  for (size_t done = 0; done < length;) {
    ssize_t count = read(control, (char *)into + done, length - done);
    if (count == 0 || (count < 0 && errno != EINTR)) {
      return false;
    }
    done += count > 0 ? (size_t)count : 0;
  }
  return true;
}

/* No shutdown hook runs: the JVM's threads stay parked, and each clone runs the hooks itself. */
__attribute__((noreturn)) static void end_template(void) {
  resources_remove_files_of(getpid());
  _exit(0);
}

static bool parse_request(size_t length) {
  const char **fields[] = {&request.id,          &request.directory,  &request.stdout_file,
                           &request.stderr_file, &request.error_file, &request.exit_file,
                           &request.touch_log};
  const char *next = request_bytes;
  request.variables_end = request_bytes + length;
  request_bytes[length] = '\0';
  for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
    if (next >= request.variables_end) {
      return false;
    }
    *fields[i] = next;
    next += strlen(next) + 1;
  }
  request.variables = next;
  return true;
}

static bool redirect(int stream, const char *path) {
  int fd = open(path, O_WRONLY | O_CREAT | O_APPEND, 0666);
  return (fd >= 0 && dup2(fd, stream) >= 0) ? close_file(fd) : fail_call(path);
}

static void report_failure(void) {
  char line[LINE_SIZE];
  snprintf(line, sizeof line, "failed %s %s\n", request.id, last_failure());
  if (!send_line(line)) {
    _exit(CLONE_FAILED);
  }
}

/* The clone announces itself, so that it never runs once the runner has stopped listening. */
static void become_clone(void) {
  char line[LINE_SIZE];
  samples_begin_clone();
  bool ready = identity_record(&request) && (setsid() >= 0 || fail_call("setsid")) &&
               close_file(signals) && redirect(STDOUT_FILENO, request.stdout_file) &&
               redirect(STDERR_FILENO, request.stderr_file) && resources_make_private() &&
               threads_revive();
  if (!ready) {
    report_failure();
    _exit(CLONE_FAILED);
  }
  snprintf(line, sizeof line, "started %s %d\n", request.id, getpid());
  if (!send_line(line) || !close_file(control)) {
    _exit(CLONE_FAILED);
  }
  is_clone = true;
}

static void handle_signal(void) {
  struct signalfd_siginfo signal;
  if (read(signals, &signal, sizeof signal) != sizeof signal || signal.ssi_signo != SIGCHLD) {
    end_template();
  }
  int status;
  for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
    char line[LINE_SIZE];
    resources_remove_files_of(pid);
    /* As java.lang.Process reports it. */
    int code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    snprintf(line, sizeof line, "exited %d %d\n", pid, code);
    if (!send_line(line)) {
      end_template();
    }
  }
}

/* Returns false if this process is to leave the loop: as a clone, or unfrozen. */
static bool handle_request(void) {
  uint32_t length;
  if (!receive(&length, sizeof length)) {
    end_template();
  }
  if (length == 0 && !has_cloned) {
    return fail("the runner declined it");
  }
  if (length >= sizeof request_bytes || !receive(request_bytes, length) || !parse_request(length)) {
    end_template();
  }
  /* The runner counts a process that has a fork's log open as part of that fork. */
  if (!has_cloned && !(redirect(STDOUT_FILENO, "/dev/null") &&
                       redirect(STDERR_FILENO, "/dev/null") && listeners_give_up())) {
    end_template();
  }
  if (!has_cloned) {
    samples_start();
  }
  has_cloned = true;
  samples_apply();
  pid_t pid = threads_fork();
  if (pid == 0) {
    become_clone();
    return false;
  }
  if (pid < 0) {
    fail_call("fork");
    report_failure();
  }
  return true;
}

static void serve(void) {
  sigset_t wanted;
  if (sigemptyset(&wanted) != 0 || sigaddset(&wanted, SIGCHLD) != 0 ||
      sigaddset(&wanted, SIGTERM) != 0 || (signals = signalfd(-1, &wanted, SFD_CLOEXEC)) < 0) {
    fail_call("signalfd");
    return;
  }
  for (bool serving = send_line(first_line); serving;) {
    struct pollfd sources[] = {{signals, POLLIN, 0}, {control, POLLIN, 0}};
    if (poll(sources, 2, -1) < 0 && errno != EINTR) {
      end_template();
    }
    if (sources[0].revents != 0) {
      handle_signal();
    } else if (sources[1].revents != 0) {
      serving = handle_request();
    }
  }
  if (!is_clone && !close_file(signals)) {
    end_template();
  }
}

static bool connect_to(const char *path) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  if (strlen(path) >= sizeof address.sun_path) {
    return fail("the path %s is too long for a socket", path);
  }
  strcpy(address.sun_path, path);
  control = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  return (control >= 0 && connect(control, (struct sockaddr *)&address, sizeof address) == 0) ||
         fail_call("connecting to the runner");
}

const struct clone_request *server_freeze(const char *socket_path, const char *greeting,
                                          const char *discarded_file) {
  control = -1;
  first_line = greeting;
  is_clone = has_cloned = false;
  /* Each clone would write what native code has buffered. */
  if (fflush(NULL) != 0) {
    fail_call("fflush");
    return NULL;
  }
  if (isorun_note_libraries != NULL) {
    isorun_note_libraries();
  }
  /* Otherwise each clone would tidy the freed blocks, and copy their pages for that. */
  malloc_trim(0);
  samples_stop();
  if (!threads_park()) {
    return NULL;
  }
  if (resources_inspect(discarded_file) && connect_to(socket_path)) {
    hotspot_forget_free_heap();
    pages_drop_zeros();
    calls_find();
    threads_serve(serve);
  }
  if (is_clone) {
    return &request;
  }
  threads_release();
  if (control >= 0 && !close_file(control)) {
    _exit(CLONE_FAILED);
  }
  return NULL;
}
