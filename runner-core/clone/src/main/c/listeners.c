/*
 * TCP sockets that only listen. The template gives its own up, and each clone makes them again, so
 * the runner lets only one clone of such a template run at a time.
 */
#include "clone.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MAX_LISTENERS = 64 };

/* Accepted connections inherit these. The sizes of buffers are left to the kernel's tuning. */
static const struct {
  int level, name;
} options[] = {{SOL_SOCKET, SO_REUSEPORT},
               {SOL_SOCKET, SO_KEEPALIVE},
               {IPPROTO_TCP, TCP_NODELAY},
               {IPPROTO_IPV6, IPV6_V6ONLY}};
enum { OPTIONS = sizeof options / sizeof *options };

static struct listener {
  int fd;
  struct sockaddr_storage address;
  socklen_t address_size;
  /* -1 for an option that the socket does not have. */
  int values[OPTIONS];
  int backlog;
} listeners[MAX_LISTENERS];
static int listener_count;

void listeners_forget(void) { listener_count = 0; }

bool listeners_add(int fd) {
  struct tcp_info state = {0};
  socklen_t size = sizeof state;
  struct pollfd caller = {.fd = fd, .events = POLLIN};
  if (listener_count == MAX_LISTENERS ||
      getsockopt(fd, IPPROTO_TCP, TCP_INFO, &state, &size) != 0 || state.tcpi_state != TCP_LISTEN ||
      poll(&caller, 1, 0) != 0) {
    return false;
  }
  struct listener *listener = &listeners[listener_count++];
  /* For a socket that listens, the kernel gives its backlog in this field. */
  *listener =
      (struct listener){.fd = fd,
                        .address_size = sizeof listener->address,
                        .backlog = state.tcpi_sacked > 0 ? (int)state.tcpi_sacked : SOMAXCONN};
  for (int i = 0; i < OPTIONS; i++) {
    size = sizeof(int);
    if (getsockopt(fd, options[i].level, options[i].name, &listener->values[i], &size) != 0) {
      listener->values[i] = -1;
    }
  }
  return getsockname(fd, (struct sockaddr *)&listener->address, &listener->address_size) == 0;
}

bool listeners_give_up(void) {
  for (int i = 0; i < listener_count; i++) {
    int nothing = open("/dev/null", O_RDONLY);
    if (nothing < 0 || dup2(nothing, listeners[i].fd) < 0 || !close_file(nothing)) {
      return false;
    }
  }
  return true;
}

int listeners_new_socket(int fd, int status_flags) {
  const struct listener *listener = listeners;
  while (listener->fd != fd) {
    listener++;
  }
  int copy = socket(listener->address.ss_family,
                    SOCK_STREAM | ((status_flags & O_NONBLOCK) != 0 ? SOCK_NONBLOCK : 0), 0);
  /* The connections of the clone before linger on this port. */
  bool made = copy >= 0 && setsockopt(copy, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0;
  for (int i = 0; made && i < OPTIONS; i++) {
    made = listener->values[i] < 0 || setsockopt(copy, options[i].level, options[i].name,
                                                 &listener->values[i], sizeof(int)) == 0;
  }
  // cppcheck-suppress resourceLeak ; the clone exits when this fails
  return made ? copy : -1;
}

bool listeners_listen(void) {
  for (const struct listener *one = listeners; one < listeners + listener_count; one++) {
    if (bind(one->fd, (const struct sockaddr *)&one->address, one->address_size) != 0 ||
        listen(one->fd, one->backlog) != 0) {
      return fail_call("listening again");
    }
  }
  return true;
}
