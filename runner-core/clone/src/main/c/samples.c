/*
 * Has some clones report, as they exit, what a template can do ahead for later ones: the pages that
 * they have written, and the calls that they have bound.
 *
 * A page that was copied ahead looks written, so a sample copies none. The template keeps taking
 * samples, ever more rarely, because the first tests of a run are the slowest, and may write five
 * times as much as the rest.
 */
#include "clone.h"

#include <sys/mman.h>

enum { SAMPLES_PER_DECISION = 5, MOST_CLONES_PER_SAMPLE = 31 };

/* Shared between a template and its samples, and NULL in any other process. */
static struct reports {
  /* How many have come since the last decision on pages. */
  atomic_uint count;
  atomic_uint callees[MOST_CALLS];
  atomic_uchar writers[MOST_PAGES];
} * reports;

static unsigned clones, clones_per_sample, reports_seen;

void samples_stop(void) {
  if (reports != NULL && munmap(reports, sizeof *reports) == 0) {
    reports = NULL;
  }
}

void samples_start(void) {
  clones = reports_seen = 0;
  clones_per_sample = 1;
  reports = mmap(NULL, sizeof *reports, PROT_READ | PROT_WRITE,
                 MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, 0, 0);
  reports = reports == MAP_FAILED ? NULL : reports;
}

void samples_apply(void) {
  clones++;
  if (reports == NULL || reports->count == reports_seen) {
    return;
  }
  unsigned count = reports_seen = reports->count;
  calls_bind(reports->callees);
  if (count >= SAMPLES_PER_DECISION) {
    pages_decide(reports->writers, count);
    reports->count = reports_seen = 0;
    if (clones_per_sample < MOST_CLONES_PER_SAMPLE) {
      clones_per_sample = 2 * clones_per_sample + 1;
    }
  }
}

void samples_begin_clone(void) {
  if (clones % clones_per_sample != 0) {
    samples_stop();
    pages_copy_ahead();
  }
}

void samples_report(bool jvm_has_stopped) {
  if (reports != NULL && pages_report(reports->writers)) {
    if (jvm_has_stopped) {
      calls_report(reports->callees);
    }
    reports->count++;
  }
}
