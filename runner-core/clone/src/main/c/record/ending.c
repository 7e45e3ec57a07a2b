/* What is noted as a fork's first process exits in order. */
#include "record.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>

/* The loader opens libraries by system calls of its own. */
static int note_library(struct dl_phdr_info *library, size_t size, void *unused) {
  (void)size;
  (void)unused;
  if (strchr(library->dlpi_name, '/') != NULL) {
    note_path(LOADED, AT_FDCWD, library->dlpi_name);
  }
  return 0;
}

__attribute__((destructor)) static void end(void) {
  if (log_is_on() && log_is_first_process()) {
    dl_iterate_phdr(note_library, NULL);
    note_again(EXITED, "");
  }
}
