/*
 * The wrappers of libc's functions for sockets. A port's name is "tcp:80" or "udp:53" whatever the
 * address, since one host has many of those, and so has one server.
 */
#include "record.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

struct endpoint {
  /* A port's name, a Unix socket's path, or "unix:" and an abstract socket's name. */
  char name[sizeof(struct sockaddr_un) + 8];
  bool is_path, is_stream, is_any_port;
};

static bool endpoint_of(long fd, const struct sockaddr *address, long size, struct endpoint *into) {
  const size_t path_at = offsetof(struct sockaddr_un, sun_path);
  size_t length = (socklen_t)size;
  int type;
  socklen_t type_size = sizeof type;
  if (address == NULL || length <= path_at + 1 ||
      getsockopt((int)fd, SOL_SOCKET, SO_TYPE, &type, &type_size) != 0) {
    return false;
  }
  *into = (struct endpoint){.is_stream = type != SOCK_DGRAM};
  if (address->sa_family == AF_UNIX && length <= sizeof(struct sockaddr_un)) {
    const char *path = (const char *)address + path_at;
    into->is_path = path[0] != '\0';
    snprintf(into->name, sizeof into->name, "%s%.*s",
             into->is_path ? "" : "unix:", (int)(length - path_at - !into->is_path),
             path + !into->is_path);
    return true;
  }
  /* The port is at the same place for IPv4 and IPv6. */
  int port = ntohs(((const struct sockaddr_in *)address)->sin_port);
  into->is_any_port = port == 0;
  snprintf(into->name, sizeof into->name, "%s:%d", into->is_stream ? "tcp" : "udp", port);
  return address->sa_family == AF_INET || address->sa_family == AF_INET6;
}

static void note_address(const struct sockaddr *address) {
  const struct sockaddr_in *four = (const struct sockaddr_in *)address;
  const struct sockaddr_in6 *six = (const struct sockaddr_in6 *)address;
  const void *host =
      address->sa_family == AF_INET ? (const void *)&four->sin_addr : &six->sin6_addr;
  char text[INET6_ADDRSTRLEN + 8];
  if (inet_ntop(address->sa_family, host, text, INET6_ADDRSTRLEN) != NULL) {
    sprintf(text + strlen(text), ":%d", ntohs(four->sin_port));
    note(ADDRESS, text);
  }
}

static void binds(long fd, long address, long size) {
  struct endpoint own;
  if (!endpoint_of(fd, (const struct sockaddr *)address, size, &own) || own.is_any_port) {
    return;
  }
  if (own.is_path) {
    note_path(CHANGED, AT_FDCWD, own.name);
    note_path(ENTRY, AT_FDCWD, own.name);
  } else {
    note(BOUND, own.name);
    note_address((const struct sockaddr *)address);
  }
}

/* Notes the port that the system has chosen, if it was left to choose. */
static void has_bound(long fd) {
  struct sockaddr_storage address;
  socklen_t size = sizeof address;
  struct endpoint own;
  if (getsockname((int)fd, (struct sockaddr *)&address, &size) == 0 &&
      endpoint_of(fd, (const struct sockaddr *)&address, size, &own) && !own.is_path &&
      !is_noted(BOUND, own.name)) {
    note(GIVEN, own.name);
  }
}

static bool is_new_server(const struct endpoint *peer) {
  return !is_noted(GIVEN, peer->name) && !is_noted(BOUND, peer->name) &&
         !is_noted(CONNECTED, peer->name);
}

/* Returns whether the fork may. */
static bool reaches(long fd, long address, long size) {
  struct endpoint peer;
  if (!endpoint_of(fd, (const struct sockaddr *)address, size, &peer)) {
    return true;
  }
  if (peer.is_path) {
    note_path(LOOKED, AT_FDCWD, peer.name);
    return !peer.is_stream || type_at(AT_FDCWD, peer.name) == 0 ||
           note_path(CONNECTED, AT_FDCWD, peer.name);
  }
  if (!peer.is_stream) {
    return note(KNOCKED, peer.name);
  }
  return !is_new_server(&peer) || note_again(CONNECTED, peer.name);
}

/* Takes the connection back if nothing listens. On loopback that is known at once. */
static void has_connected(long fd, long address, long size, int error) {
  struct endpoint peer;
  struct pollfd state = {.fd = (int)fd};
  if (!endpoint_of(fd, (const struct sockaddr *)address, size, &peer) || peer.is_path ||
      !peer.is_stream || !is_new_server(&peer)) {
    return;
  }
  if (error == ECONNREFUSED || error == ENETUNREACH || error == EADDRNOTAVAIL ||
      (error == EINPROGRESS && poll(&state, 1, 0) == 1 && (state.revents & POLLERR) != 0)) {
    note_again(KNOCKED, peer.name);
  } else {
    set_noted(CONNECTED, peer.name);
  }
}

static bool sends(long fd, long message) {
  const struct msghdr *header = (const struct msghdr *)message;
  return header == NULL || reaches(fd, (long)header->msg_name, header->msg_namelen);
}

/* Logging libraries ask for the machine's own address as they start. */
static void looks_up(const char *host) {
  char own[256] = "";
  gethostname(own, sizeof own - 1);
  if (host != NULL && strcmp(host, own) != 0 && strcmp(host, "localhost") != 0) {
    note(UNSEEN, "a look-up of a host's name");
  }
}

#define REFUSE_UNLESS(allowed)                                                                     \
  if (!(allowed))                                                                                  \
  return (errno = ECONNREFUSED, -1)

WRAP_FULLY(bind, NULL, binds(a, b, c), UNSUPPORTED, if ((int)result == 0) has_bound(a))
WRAP_FULLY(connect, NULL, REFUSE_UNLESS(reaches(a, b, c)), UNSUPPORTED,
           has_connected(a, b, c, (int)result == 0 ? 0 : saved_errno))
WRAP(sendto, REFUSE_UNLESS(reaches(a, e, f)))
WRAP(sendmsg, REFUSE_UNLESS(sends(a, b)))
WRAP(getaddrinfo, looks_up(TEXT(a)))
WRAP(getnameinfo, note(UNSEEN, "a look-up of a host's name"))
