/* All that depends on the processor: registers, and the kernel's conventions for it. */
#include "clone.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#if defined(__x86_64__)

const size_t processor_old_id_offset = 720;

char *processor_thread_pointer(void) {
  char *pointer;
  __asm__("mov %%fs:0, %0" : "=r"(pointer));
  return pointer;
}

bool processor_was_in_system_call(const ucontext_t *interrupted) {
  const greg_t *registers = interrupted->uc_mcontext.gregs;
  const unsigned char *next = (const unsigned char *)registers[REG_RIP];
  const unsigned char *call = registers[REG_RAX] == -EINTR ? next - 2 : next;
  return call[0] == 0x0f && call[1] == 0x05; /* syscall */
}

pid_t processor_fork(pid_t *child_id) {
  return (pid_t)syscall(SYS_clone, SIGCHLD | CLONE_CHILD_SETTID, NULL, NULL, child_id, NULL);
}

bool processor_register_rseq(void *area, unsigned size) {
  enum { CALL = 334 };
  return syscall(CALL, area, size, 0, 0x53053053U) == 0;
}

#elif defined(__aarch64__)

const size_t processor_old_id_offset = 208;

char *processor_thread_pointer(void) { return __builtin_thread_pointer(); }

bool processor_was_in_system_call(const ucontext_t *interrupted) {
  const uint32_t *next = (const uint32_t *)interrupted->uc_mcontext.pc;
  const uint32_t *call = (int64_t)interrupted->uc_mcontext.regs[0] == -EINTR ? next - 1 : next;
  return *call == 0xd4000001; /* svc #0 */
}

pid_t processor_fork(pid_t *child_id) {
  return (pid_t)syscall(SYS_clone, SIGCHLD | CLONE_CHILD_SETTID, NULL, NULL, NULL, child_id);
}

bool processor_register_rseq(void *area, unsigned size) {
  enum { CALL = 293 };
  return syscall(CALL, area, size, 0, 0xd428bc00U) == 0;
}

#else
#error "Cloning is written for x86-64 and aarch64."
#endif
