/*
 * Binds the calls in code that was compiled ahead, as samples have shown HotSpot to bind them.
 *
 * A compiled call first goes to a resolver, which finds the callee and then points the instruction
 * at it. Each clone would do that again for thousands of calls. Where a call has only one possible
 * callee, and that was compiled in the template too, the instruction is all that the resolver
 * changes. So the template takes it over from a sample. HotSpot unbinds it like any other call if
 * the callee's code is discarded.
 *
 * Only x86-64 has code that is compiled ahead.
 */
#include "clone.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_METHODS = 1 << 16, CALL = 0xe8, CALL_SIZE = 5 };

static struct method {
  const void *id;
  /* As of the freeze. */
  struct compiled_code code;
} methods[MOST_METHODS];
static size_t method_count;

/* The calls that went to the resolver at the freeze, ordered by their callers. */
static struct call {
  unsigned char *instruction;
  const struct method *caller;
} calls[MOST_CALLS];
static size_t call_count;

static const void *resolver;

void calls_note_stub(const char *name, const void *entry) {
  if (strstr(name, "resolve_opt_virtual_call") != NULL) {
    resolver = entry;
  }
}

void calls_note_method(const void *id) {
  if (method_count < MOST_METHODS) {
    methods[method_count++].id = id;
  }
}

static const unsigned char *destination_of(const unsigned char *instruction) {
  int32_t distance;
  memcpy(&distance, instruction + 1, sizeof distance);
  return instruction + CALL_SIZE + distance;
}

static int by_entry(const void *one, const void *other) {
  uintptr_t first = (uintptr_t)((const struct method *)one)->code.entry;
  uintptr_t second = (uintptr_t)((const struct method *)other)->code.entry;
  return (first > second) - (first < second);
}

/* Shell's way, since qsort would allocate, and a parked thread may hold the lock for that. */
static void sort_methods(void) {
  for (size_t gap = method_count / 2; gap > 0; gap = gap == 2 ? 1 : gap * 5 / 11) {
    for (size_t next = gap; next < method_count; next++) {
      struct method moved = methods[next];
      size_t at = next;
      for (; at >= gap && by_entry(&methods[at - gap], &moved) > 0; at -= gap) {
        methods[at] = methods[at - gap];
      }
      methods[at] = moved;
    }
  }
}

/* Other bytes may look like such a call, but no sample will find those bound. */
static void find_calls_in(const struct method *caller) {
  unsigned char *last = caller->code.end - CALL_SIZE;
  for (unsigned char *at = caller->code.entry; at <= last && call_count < MOST_CALLS; at++) {
    if (*at == CALL && destination_of(at) == resolver) {
      calls[call_count++] = (struct call){at, caller};
    }
  }
}

void calls_find(void) {
  for (struct method *method = methods; method < methods + method_count; method++) {
    method->code = hotspot_code_of(method->id);
  }
  sort_methods();
  call_count = 0;
  for (const struct method *method = methods; method < methods + method_count; method++) {
    if (resolver != NULL && method->code.entry != NULL) {
      find_calls_in(method);
    }
  }
}

/* Otherwise that memory may hold other code by now. */
static bool has_same_code(const struct method *method) {
  return method->code.entry != NULL && hotspot_code_of(method->id).number == method->code.number;
}

void calls_report(atomic_uint callees[MOST_CALLS]) {
  for (size_t i = 0; i < call_count; i++) {
    struct method wanted = {.code.entry = (unsigned char *)destination_of(calls[i].instruction)};
    const struct method *callee =
        wanted.code.entry == resolver
            ? NULL
            : bsearch(&wanted, methods, method_count, sizeof *methods, by_entry);
    if (callee != NULL && has_same_code(callee) && has_same_code(calls[i].caller)) {
      callees[i] = (unsigned)(callee - methods) + 1;
    }
  }
}

void calls_bind(const atomic_uint callees[MOST_CALLS]) {
  for (size_t i = 0; i < call_count; i++) {
    unsigned callee = callees[i];
    unsigned char *at = calls[i].instruction;
    if (callee > 0 && callee <= method_count && destination_of(at) == resolver) {
      int32_t distance = (int32_t)(methods[callee - 1].code.entry - (at + CALL_SIZE));
      memcpy(at + 1, &distance, sizeof distance);
    }
  }
}
