/*
 * Sets of hashes that any thread may add to. A hash goes into the first of several ever larger
 * tables that has room, so that a short fork touches few pages. A full set forgets what is added.
 */
#include "record.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

enum { SMALLEST = 1 << 9, GROWTH = 8, LARGEST = 1 << 18, PROBES = 4, LARGEST_PAGE = 1 << 16 };

struct name_set {
  /* The table of a size begins at that index. */
  _Atomic uint64_t slots[2 * LARGEST];
} __attribute__((aligned(LARGEST_PAGE)));

struct name_set noted_names, cached_names;

/* FNV-1a. The runner's Board computes the same. */
uint64_t hash_of(const char *name) {
  uint64_t hash = 14695981039346656037u;
  for (; *name != '\0'; name++) {
    hash = (hash ^ (unsigned char)*name) * 1099511628211u;
  }
  return hash;
}

/* The slot that holds the hash, else the first free one for it, else -1. */
static long find(const struct name_set *set, uint64_t hash) {
  for (uint64_t size = SMALLEST; size <= LARGEST; size *= GROWTH) {
    for (uint64_t probe = 0; probe < PROBES; probe++) {
      uint64_t index = size + ((hash >> 16) + probe) % size;
      if (set->slots[index] == hash || set->slots[index] == 0) {
        return (long)index;
      }
    }
  }
  return -1;
}

bool set_has(const struct name_set *set, uint64_t hash) {
  long index = find(set, hash);
  return index >= 0 && set->slots[index] == hash;
}

void set_add(struct name_set *set, uint64_t hash) {
  for (long index; (index = find(set, hash)) >= 0;) {
    uint64_t found = 0;
    if (atomic_compare_exchange_strong(&set->slots[index], &found, hash) || found == hash) {
      return;
    }
  }
}

void set_clear(struct name_set *set) {
  /* New pages in place of the old ones, without touching either. */
  if (madvise(set, sizeof *set, MADV_DONTNEED) != 0) {
    memset(set, 0, sizeof *set);
  }
}
