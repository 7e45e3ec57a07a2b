/* Gives a running clone what a fresh process gets from its command line and environment. */
#include "clone.h"

#include <fcntl.h>
#include <linux/prctl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static char *exit_file, *published;
static pid_t clone_pid;

/* The template reports exit codes. This record stands in if the template dies first. */
static void record_exit(int status, bool jvm_has_stopped) {
  if (getpid() != clone_pid) {
    return;
  }
  samples_report(jvm_has_stopped);
  unsigned char code = (unsigned char)status;
  int fd = open(exit_file, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (fd >= 0 && write_all(fd, &code, 1) && close_file(fd)) {
    resources_remove_files_of(clone_pid);
  }
}

static void at_exit(int status, void *unused) {
  (void)unused;
  record_exit(status, true);
}

void identity_exit_at_once(void) {
  record_exit(0, false);
  _exit(0);
}

static bool change_variable(const char *entry) {
  if (strchr(entry, '=') == NULL) {
    return unsetenv(entry) == 0 || fail_call("unsetenv");
  }
  char *kept = strdup(entry);
  // cppcheck-suppress memleak ; the environment owns it
  return (kept != NULL && putenv(kept) == 0) || fail_call("putenv");
}

/* Reads the fields of /proc/self/stat that PR_SET_MM_MAP has to be given back. */
static bool read_memory_layout(struct prctl_mm_map *map) {
  char line[1024];
  if (read_file("/proc/self/stat", line, sizeof line) < 0) {
    return false;
  }
  uint64_t values[53] = {0};
  size_t number = 2;
  for (const char *at = strrchr(line, ')'); at != NULL && *at != '\0' && number < 52; at++) {
    if (*at == ' ') {
      number++;
    } else if (*at >= '0' && *at <= '9') {
      values[number] = values[number] * 10 + (uint64_t)(*at - '0');
    }
  }
  *map = (struct prctl_mm_map){
      .start_code = values[26],
      .end_code = values[27],
      .start_stack = values[28],
      .start_data = values[45],
      .end_data = values[46],
      .start_brk = values[47],
      .arg_start = values[48],
      .arg_end = values[49],
      .brk = (uint64_t)syscall(SYS_brk, 0),
      .exe_fd = UINT32_MAX,
  };
  return true;
}

/* Points /proc/PID/environ at the new variables, on kernels that let a process do so. */
static void publish_environment(void) {
  size_t size = 0;
  for (char **entry = environ; *entry != NULL; entry++) {
    size += strlen(*entry) + 1;
  }
  struct prctl_mm_map map;
  char *block = read_memory_layout(&map) ? malloc(size + 1) : NULL;
  if (block == NULL) {
    return;
  }
  char *end = block;
  for (char **entry = environ; *entry != NULL; entry++) {
    end = stpcpy(end, *entry) + 1;
  }
  map.env_start = (uint64_t)block;
  map.env_end = (uint64_t)end;
  if (prctl(PR_SET_MM, PR_SET_MM_MAP, &map, sizeof map, 0) == 0) {
    free(published);
    published = block;
  } else {
    free(block);
  }
}

/* Weak, since the recorder is a library of its own, which the runner has preloaded. */
extern bool isorun_record_into(const char *path) __attribute__((weak, visibility("default")));

bool identity_record(const struct clone_request *request) {
  return (isorun_record_into != NULL && isorun_record_into(request->touch_log)) ||
         fail("what it touches cannot be recorded");
}

bool identity_adopt(const struct clone_request *request) {
  for (const char *entry = request->variables; entry < request->variables_end;
       entry += strlen(entry) + 1) {
    if (!change_variable(entry)) {
      return false;
    }
  }
  publish_environment();
  hotspot_update_process_id();
  char **error_file = hotspot_flag("ErrorFile");
  if (request->error_file[0] != '\0' && (*error_file = strdup(request->error_file)) == NULL) {
    return fail_call("strdup");
  }
  bool registered = exit_file != NULL;
  free(exit_file);
  exit_file = strdup(request->exit_file);
  clone_pid = getpid();
  return (exit_file != NULL && (registered || on_exit(at_exit, NULL) == 0)) || fail_call("on_exit");
}
