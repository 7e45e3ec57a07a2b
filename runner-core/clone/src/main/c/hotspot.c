/*
 * Reads and changes HotSpot's own variables. libjvm exports a table of their addresses and field
 * offsets (gHotSpotVMStructs) for debuggers, so nothing here depends on one build's layout.
 */
#include "clone.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *flags;
static size_t flag_count, flag_size;
static ptrdiff_t flag_name_offset, flag_value_offset, os_thread_offset, thread_id_offset;
static pthread_key_t thread_key;
static bool inspected;

/* Java 8 keeps the process id in a variable that the table leaves out. */
static pid_t *cached_pid;
static int cached_pid_candidates;
static bool caches_pid;

static uint64_t exported(const char *name) {
  const uint64_t *value = dlsym(RTLD_DEFAULT, name);
  return value == NULL ? 0 : *value;
}

static const char *text_at(const char *entry, const char *offset_name) {
  return *(const char *const *)(entry + exported(offset_name));
}

static const char *find_field(const char *type, const char *name) {
  uint64_t stride = exported("gHotSpotVMStructEntryArrayStride");
  uint64_t type_offset = exported("gHotSpotVMStructEntryTypeNameOffset");
  for (const char *entry = (const char *)exported("gHotSpotVMStructs"); entry != NULL;
       entry += stride) {
    const char *entry_type = *(const char *const *)(entry + type_offset);
    if (entry_type == NULL) {
      break;
    }
    if (strcmp(entry_type, type) == 0 &&
        strcmp(text_at(entry, "gHotSpotVMStructEntryFieldNameOffset"), name) == 0) {
      return entry;
    }
  }
  return NULL;
}

static ptrdiff_t field_offset(const char *type, const char *name) {
  const char *entry = find_field(type, name);
  return entry == NULL
             ? -1
             : *(const ptrdiff_t *)(entry + exported("gHotSpotVMStructEntryOffsetOffset"));
}

static const void *static_field(const char *type, const char *name) {
  const char *entry = find_field(type, name);
  return entry == NULL ? NULL : text_at(entry, "gHotSpotVMStructEntryAddressOffset");
}

static size_t type_size(const char *type) {
  uint64_t stride = exported("gHotSpotVMTypeEntryArrayStride");
  for (const char *entry = (const char *)exported("gHotSpotVMTypes"); entry != NULL;
       entry += stride) {
    const char *name = text_at(entry, "gHotSpotVMTypeEntryTypeNameOffset");
    if (name == NULL) {
      break;
    }
    if (strcmp(name, type) == 0) {
      return *(const size_t *)(entry + exported("gHotSpotVMTypeEntrySizeOffset"));
    }
  }
  return 0;
}

/* Searches libjvm's zero-initialized data, of which little has been written this early. */
static int search_cached_pid(struct dl_phdr_info *library, size_t size, void *unused) {
  (void)size;
  (void)unused;
  if (strstr(library->dlpi_name, "/libjvm.so") == NULL) {
    return 0;
  }
  pid_t pid = getpid();
  for (int i = 0; i < library->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
    if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W) != 0) {
      pid_t *words = (pid_t *)(library->dlpi_addr + segment->p_vaddr);
      for (size_t at = segment->p_filesz / sizeof pid; at < segment->p_memsz / sizeof pid; at++) {
        if (words[at] == pid) {
          cached_pid = &words[at];
          cached_pid_candidates++;
        }
      }
    }
  }
  return 1;
}

void hotspot_inspect(void) {
  caches_pid = type_size("JVMFlag") == 0;
  const char *flag_type = caches_pid ? "Flag" : "JVMFlag";
  const char *const *table = static_field(flag_type, "flags");
  const size_t *count = static_field(flag_type, "numFlags");
  flag_size = type_size(flag_type);
  flag_name_offset = field_offset(flag_type, "_name");
  flag_value_offset = field_offset(flag_type, "_addr");
  os_thread_offset = field_offset("JavaThread", "_osthread");
  if (os_thread_offset < 0) {
    os_thread_offset = field_offset("Thread", "_osthread");
  }
  thread_id_offset = field_offset("OSThread", "_thread_id");
  inspected = table != NULL && count != NULL && flag_size > 0 && flag_name_offset >= 0 &&
              flag_value_offset >= 0 && os_thread_offset >= 0 && thread_id_offset >= 0;
  if (inspected) {
    flags = *table;
    flag_count = *count;
  }
  if (caches_pid) {
    dl_iterate_phdr(search_cached_pid, NULL);
  }
}

bool hotspot_supported(void) {
  if (!inspected || hotspot_flag("ErrorFile") == NULL) {
    return fail("this JVM is not a known build of HotSpot");
  }
  return !caches_pid || cached_pid_candidates == 1 ||
         fail("the place where this JVM keeps its process id was not found");
}

void *hotspot_flag(const char *name) {
  for (size_t i = 0; i < flag_count; i++) {
    const char *flag = flags + i * flag_size;
    const char *flag_name = *(const char *const *)(flag + flag_name_offset);
    if (flag_name != NULL && strcmp(flag_name, name) == 0) {
      return *(void *const *)(flag + flag_value_offset);
    }
  }
  return NULL;
}

static ptrdiff_t code_offset, counters_offset, calls_offset, loops_offset;

bool hotspot_counts_calls(void) {
  if (code_offset == 0) {
    code_offset = field_offset("Method", "_code");
    counters_offset = field_offset("Method", "_method_counters");
    calls_offset = field_offset("MethodCounters", "_invocation_counter");
    loops_offset = field_offset("MethodCounters", "_backedge_counter");
  }
  return code_offset > 0 && counters_offset >= 0 && calls_offset >= 0 && loops_offset >= 0;
}

unsigned hotspot_work_of(const void *method_record) {
  const char *method = method_record;
  const char *counters = *(const char *const *)(method + counters_offset);
  if (counters == NULL) {
    return 0;
  }
  /* A counter's lowest bit is a flag. */
  return *(const void *const *)(method + code_offset) != NULL
             ? UINT_MAX
             : (*(const unsigned *)(counters + calls_offset) >> 1) +
                   (*(const unsigned *)(counters + loops_offset) >> 1);
}

struct compiled_code hotspot_code_of(const void *method_id) {
  static ptrdiff_t entry_offset, size_offset, number_offset;
  if (entry_offset == 0) {
    entry_offset = field_offset("Method", "_from_compiled_entry");
    size_offset = field_offset("CodeBlob", "_size");
    number_offset = field_offset("nmethod", "_compile_id");
  }
  const char *method = *(const char *const *)method_id;
  bool known = hotspot_counts_calls() && (entry_offset | size_offset | number_offset) >= 0;
  unsigned char *start =
      method == NULL || !known ? NULL : *(unsigned char *const *)(method + code_offset);
  if (start == NULL) {
    return (struct compiled_code){NULL, NULL, -1};
  }
  unsigned char *entry = *(unsigned char *const *)(method + entry_offset);
  unsigned char *end = start + *(const int *)(start + size_offset);
  return start < entry && entry < end
             ? (struct compiled_code){entry, end, *(const int *)(start + number_offset)}
             : (struct compiled_code){NULL, NULL, -1};
}

int64_t hotspot_initialized_classes(void) {
  /* In a counter's entry, its name follows the offset of its value. */
  enum { NAME_AT = 20, VALUE_OFFSET_AT = 16 };
  static const char name[] = "sun.cls.initializedClasses";
  static const volatile int64_t *counter;
  static bool searched;
  if (!searched) {
    searched = true;
    const char *const *start = static_field("PerfMemory", "_start");
    const char *const *top = static_field("PerfMemory", "_top");
    const char *found = start == NULL || top == NULL || *start == NULL
                            ? NULL
                            : memmem(*start, (size_t)(*top - *start), name, sizeof name);
    if (found != NULL) {
      const char *entry = found - NAME_AT;
      counter = (const int64_t *)(entry + *(const int32_t *)(entry + VALUE_OFFSET_AT));
    }
  }
  return counter == NULL ? 0 : *counter;
}

static const char *pointer_at(const char *record, ptrdiff_t offset) {
  return *(const char *const *)(record + offset);
}

/* The names of G1's types have this prefix in later releases. */
static ptrdiff_t offset_in_g1(const char *type, const char *name) {
  ptrdiff_t offset = field_offset(type, name);
  return offset >= 0 ? offset : field_offset(type + strlen("G1"), name);
}

static void forget_contents(const char *from, const char *to) {
  if (from < to && madvise((void *)from, (size_t)(to - from), MADV_DONTNEED) == 0) {
    madvise((void *)from, (size_t)(to - from), MADV_HUGEPAGE);
  }
}

/* A region that has held the archive's objects is still mapped from it, and gets no large pages. */
static void replace_file(const char *from, const char *to) {
  if (!pages_have_file((uintptr_t)from, (uintptr_t)to)) {
    return;
  }
  // cppcheck-suppress leakReturnValNotUsed ; it is a part of the heap
  if (mmap((void *)from, (size_t)(to - from), PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, 0, 0) == MAP_FAILED) {
    /* The old mapping may be gone. The runner starts fresh JVMs instead. */
    _exit(1);
  }
}

void hotspot_forget_free_heap(void) {
  const bool *uses_g1 = hotspot_flag("UseG1GC");
  const char *const *heap = static_field("Universe", "_collectedHeap");
  const char *manager = find_field("G1CollectedHeap", "_hrm");
  ptrdiff_t regions = offset_in_g1("G1HeapRegionManager", "_regions"),
            base = field_offset("G1HeapRegionTable", "_base"),
            length = field_offset("G1HeapRegionTable", "_length"),
            bottom = offset_in_g1("G1HeapRegion", "_bottom"),
            top = offset_in_g1("G1HeapRegion", "_top"), end = offset_in_g1("G1HeapRegion", "_end");
  if (uses_g1 == NULL || !*uses_g1 || heap == NULL || manager == NULL ||
      strchr(text_at(manager, "gHotSpotVMStructEntryTypeStringOffset"), '*') != NULL ||
      (regions | base | length | bottom | top | end) < 0) {
    return;
  }
  const char *table = *heap + field_offset("G1CollectedHeap", "_hrm") + regions;
  const char *from = NULL, *to = NULL;
  for (size_t i = 0; i < *(const size_t *)(table + length); i++) {
    const char *region = pointer_at(pointer_at(table, base), (ptrdiff_t)(i * sizeof region));
    if (region != NULL && pointer_at(region, top) == pointer_at(region, bottom)) {
      replace_file(pointer_at(region, bottom), pointer_at(region, end));
      if (pointer_at(region, bottom) != to) {
        forget_contents(from, to);
        from = pointer_at(region, bottom);
      }
      to = pointer_at(region, end);
    }
  }
  forget_contents(from, to);
}

void hotspot_update_process_id(void) {
  if (caches_pid) {
    *cached_pid = getpid();
  }
}

bool hotspot_locate_threads(const void *own_record) {
  for (thread_key = 0; thread_key < PTHREAD_KEYS_MAX; thread_key++) {
    if (pthread_getspecific(thread_key) == own_record) {
      return true;
    }
  }
  return fail("this JVM keeps its threads in an unknown way");
}

const void *hotspot_own_record(void) { return pthread_getspecific(thread_key); }

void hotspot_update_thread_id(pid_t id) {
  char *record = pthread_getspecific(thread_key);
  char *os_thread = record == NULL ? NULL : *(char **)(record + os_thread_offset);
  if (os_thread != NULL) {
    *(pid_t *)(os_thread + thread_id_offset) = id;
  }
}
