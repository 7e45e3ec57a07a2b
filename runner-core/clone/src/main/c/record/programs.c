/* Reads a program's file, to tell whether the library would work in it. */
#include "record.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The linker's name for this library's own header. */
extern const Elf64_Ehdr __ehdr_start __attribute__((visibility("hidden")));

enum { MOST_SEGMENTS = 32, MOST_INTERPRETERS = 4, LINE_SIZE = 256 };

/* What the file lacks reads as zeros, and so does the last byte. */
static void read_text(long fd, uint64_t offset, char *into, size_t size) {
  memset(into, 0, size);
  syscall(SYS_pread64, fd, into, size - 1, offset);
}

static uint64_t offset_of(uint64_t address, const Elf64_Phdr *segments, int count) {
  for (int i = 0; i < count; i++) {
    if (segments[i].p_type == PT_LOAD && address - segments[i].p_vaddr < segments[i].p_filesz) {
      return address - segments[i].p_vaddr + segments[i].p_offset;
    }
  }
  return 0;
}

/* AddressSanitizer ends a program in which it is not the first library. */
static void find_sanitizer(long fd, const Elf64_Phdr *segments, int count, uint64_t dynamic,
                           char *into, size_t size) {
  uint64_t names = 0, first = 0;
  Elf64_Dyn entry;
  for (; syscall(SYS_pread64, fd, &entry, sizeof entry, dynamic) == sizeof entry &&
         entry.d_tag != DT_NULL && (names == 0 || first == 0);
       dynamic += sizeof entry) {
    names = entry.d_tag == DT_STRTAB ? offset_of(entry.d_un.d_ptr, segments, count) : names;
    first = entry.d_tag == DT_NEEDED && first == 0 ? entry.d_un.d_val : first;
  }
  read_text(fd, names + first, into, size);
  if (strstr(into, "libasan.") == NULL && strstr(into, "libclang_rt.asan") == NULL) {
    into[0] = '\0';
  }
}

/* It has to use glibc's loader on this processor. Go makes its system calls without libc. */
static bool is_recordable_binary(long fd, const Elf64_Ehdr *header, char *first, size_t size) {
  Elf64_Phdr segments[MOST_SEGMENTS];
  char text[LINE_SIZE];
  bool uses_glibc = false;
  int count = header->e_phnum;
  if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != __ehdr_start.e_machine ||
      count > MOST_SEGMENTS ||
      syscall(SYS_pread64, fd, segments, sizeof segments, header->e_phoff) <
          count * (long)sizeof *segments) {
    return false;
  }
  for (int i = 0; i < count; i++) {
    if (segments[i].p_type == PT_DYNAMIC) {
      find_sanitizer(fd, segments, count, segments[i].p_offset, first, size);
    } else if (segments[i].p_type == PT_INTERP || segments[i].p_type == PT_NOTE) {
      read_text(fd, segments[i].p_offset, text, sizeof text);
      uses_glibc |= segments[i].p_type == PT_INTERP && strstr(text, "/ld-linux") != NULL;
      if (segments[i].p_type == PT_NOTE && strcmp(text + sizeof(Elf64_Nhdr), "Go") == 0) {
        return false;
      }
    }
  }
  return uses_glibc;
}

bool is_recordable(const char *program, char *first, size_t size) {
  union {
    Elf64_Ehdr header;
    char line[LINE_SIZE];
  } start;
  first[0] = '\0';
  for (int depth = 0; depth < MOST_INTERPRETERS; depth++) {
    struct stat status;
    long fd = syscall(SYS_openat, AT_FDCWD, program, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
      return false;
    }
    read_text(fd, 0, start.line, sizeof start.line);
    bool is_binary = memcmp(start.line, ELFMAG, SELFMAG) == 0;
    bool recordable = is_binary && syscall(SYS_fstat, fd, &status) == 0 &&
                      (status.st_mode & (S_ISUID | S_ISGID)) == 0 &&
                      syscall(SYS_fgetxattr, fd, "security.capability", NULL, 0) < 0 &&
                      is_recordable_binary(fd, &start.header, first, size);
    syscall(SYS_close, fd);
    if (is_binary) {
      return recordable;
    }
    /* A script with no first line of this kind ends up with the shell. */
    program = "/bin/sh";
    if (start.line[0] == '#' && start.line[1] == '!') {
      char *interpreter = start.line + 2 + strspn(start.line + 2, " \t");
      interpreter[strcspn(interpreter, " \t\n")] = '\0';
      program = interpreter;
    }
  }
  return false;
}
