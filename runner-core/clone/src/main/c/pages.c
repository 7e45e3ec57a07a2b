/*
 * Makes a template's memory cheaper to clone. Nothing here changes what the memory holds.
 *
 * The template learns which pages its clones write, and later clones copy those as they start. Left
 * alone, each is copied in a fault of its own, which also interrupts the processors that run the
 * clone's other threads.
 */
#include "clone.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { POPULATE_WRITE = 23, MOST_RANGES = 4096, BATCH = 2048 };

struct ranges {
  size_t count;
  struct range {
    uintptr_t start;
    size_t pages;
  } of[MOST_RANGES];
};

/* The template's private memory that can be written, and the part that most clones do write. */
static struct ranges writable, written;
/* The two parts of `writable`. */
static struct ranges anonymous, of_files;
static size_t page_size, writable_pages;

static void add(struct ranges *ranges, uintptr_t start, size_t pages) {
  struct range *last = ranges->count == 0 ? NULL : &ranges->of[ranges->count - 1];
  if (last != NULL && last->start + last->pages * page_size == start) {
    last->pages += pages;
  } else if (ranges->count < MOST_RANGES) {
    ranges->of[ranges->count++] = (struct range){start, pages};
  }
}

void pages_forget(void) {
  writable.count = written.count = anonymous.count = of_files.count = writable_pages = 0;
  page_size = (size_t)sysconf(_SC_PAGESIZE);
}

void pages_add_writable(uintptr_t start, uintptr_t end, bool has_file) {
  size_t pages = (end - start) / page_size;
  add(has_file ? &of_files : &anonymous, start, pages);
  if (writable_pages + pages <= MOST_PAGES) {
    writable_pages += pages;
    add(&writable, start, pages);
  }
}

bool pages_have_file(uintptr_t start, uintptr_t end) {
  for (const struct range *range = of_files.of; range < of_files.of + of_files.count; range++) {
    if (range->start < end && start < range->start + range->pages * page_size) {
      return true;
    }
  }
  return false;
}

static bool is_zero(const char *page) {
  return page[0] == 0 && memcmp(page, page + 1, page_size - 1) == 0;
}

/* The pages at its ends stay, since a parked thread's stack may yet grow into one. */
static void drop_run(char *end, size_t pages) {
  enum { LEAST = 16 };
  if (pages >= LEAST) {
    madvise(end - (pages - 1) * page_size, (pages - 2) * page_size, MADV_DONTNEED);
  }
}

void pages_drop_zeros(void) {
  static unsigned char resident[BATCH];
  for (const struct range *range = anonymous.of; range < anonymous.of + anonymous.count; range++) {
    char *page = (char *)range->start;
    size_t zeros = 0;
    for (size_t done = 0; done < range->pages; done++, page += page_size) {
      size_t left = range->pages - done;
      if (done % BATCH == 0 &&
          mincore(page, (left < BATCH ? left : BATCH) * page_size, resident) != 0) {
        break;
      }
      if ((resident[done % BATCH] & 1) != 0 && is_zero(page)) {
        zeros++;
      } else {
        drop_run(page, zeros);
        zeros = 0;
      }
    }
    drop_run(page, zeros);
  }
}

void pages_decide(atomic_uchar writers[MOST_PAGES], unsigned samples) {
  written.count = 0;
  for (const struct range *range = writable.of; range < writable.of + writable.count; range++) {
    for (size_t page = 0; page < range->pages; page++, writers++) {
      if (*writers > 0 && atomic_exchange(writers, 0) > samples / 2) {
        add(&written, range->start + page * page_size, 1);
      }
    }
  }
}

void pages_copy_ahead(void) {
  /* Linux has this advice from 5.14 on. */
  if (madvise(NULL, 0, POPULATE_WRITE) != 0) {
    return;
  }
  for (const struct range *range = written.of; range < written.of + written.count; range++) {
    madvise((void *)range->start, range->pages * page_size, POPULATE_WRITE);
  }
}

/* For an entry of /proc/PID/pagemap: the page is in memory, in no file, and in no other process. */
static bool is_own(uint64_t entry) {
  const uint64_t present = 1ULL << 63, of_file = 1ULL << 61, exclusive = 1ULL << 56;
  return (entry & (present | of_file | exclusive)) == (present | exclusive);
}

bool pages_report(atomic_uchar writers[MOST_PAGES]) {
  static uint64_t entries[BATCH];
  int fd = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
  if (fd < 0) {
    return false;
  }
  for (const struct range *range = writable.of; range < writable.of + writable.count; range++) {
    for (size_t done = 0; done < range->pages; done += BATCH) {
      size_t wanted = range->pages - done < BATCH ? range->pages - done : BATCH;
      long bytes = syscall(SYS_pread64, fd, entries, wanted * sizeof *entries,
                           (range->start / page_size + done) * sizeof *entries);
      for (long i = 0; i < bytes / (long)sizeof *entries; i++) {
        if (is_own(entries[i])) {
          writers[done + (size_t)i]++;
        }
      }
    }
    writers += range->pages;
  }
  return close_file(fd);
}
