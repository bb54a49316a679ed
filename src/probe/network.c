// Sockets: where the run listens, and whom it talks to.
#include "probe/probe.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>

#define LONGEST_ADDRESS (PATH_MAX + 16)

// "127.0.0.1", or "[::1]". An IPv4 address inside an IPv6 one is written as itself.
static bool write_host(const struct sockaddr *address, char *out, unsigned *port) {
  if (address->sa_family == AF_INET) {
    const struct sockaddr_in *v4 = (const struct sockaddr_in *)address;
    *port = ntohs(v4->sin_port);
    return inet_ntop(AF_INET, &v4->sin_addr, out, INET_ADDRSTRLEN);
  }
  if (address->sa_family != AF_INET6) {
    return false;
  }
  const struct sockaddr_in6 *v6 = (const struct sockaddr_in6 *)address;
  *port = ntohs(v6->sin6_port);
  if (IN6_IS_ADDR_V4MAPPED(&v6->sin6_addr)) {
    return inet_ntop(AF_INET, &v6->sin6_addr.s6_addr[12], out, INET_ADDRSTRLEN);
  }
  *out = '[';
  inet_ntop(AF_INET6, &v6->sin6_addr, out + 1, INET6_ADDRSTRLEN);
  memcpy(out + strlen(out), "]", 2);
  return true;
}

static int type_of(int socket) {
  int type = 0;
  getsockopt(socket, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
  return type;
}

// False for a socket without a name. One with no file starts with "@".
static bool write_local(const struct sockaddr *address, socklen_t size, char out[PATH_MAX]) {
  char name[sizeof(struct sockaddr_un)] = {0};
  size_t start = offsetof(struct sockaddr_un, sun_path);
  if (size <= start || size > sizeof name) {
    return false;
  }
  memcpy(name, (const char *)address + start, size - start);
  return *name ? path_absolute(AT_FDCWD, name, out) : sprintf(out, "@%s", name + 1) > 0;
}

// The subject is "tcp HOST:PORT", "udp HOST:PORT" or "unix PATH".
void note_address(const char *topic, int socket, const struct sockaddr *address, socklen_t size) {
  KEEP_ERRNO;
  char text[LONGEST_ADDRESS];
  char host[INET6_ADDRSTRLEN + 2];
  unsigned port = 0;
  if (!address || size < sizeof address->sa_family || !probe_active()) {
    return;
  }
  if (address->sa_family == AF_UNIX && write_local(address, size, stpcpy(text, "unix "))) {
    log_fact(topic, text, strlen(text));
  } else if (write_host(address, host, &port)) {
    const char *protocol = type_of(socket) == SOCK_STREAM ? "tcp" : "udp";
    log_fact(topic, text, (size_t)sprintf(text, "%s %s:%u", protocol, host, port));
  }
}

void note_serving(int socket) {
  KEEP_ERRNO;
  struct sockaddr_storage address = {0};
  socklen_t size = sizeof address;
  if (getsockname(socket, (struct sockaddr *)&address, &size) == 0) {
    note_address("serves", socket, (struct sockaddr *)&address, size);
  }
}

void note_bind(int socket, const struct sockaddr *address, socklen_t size, bool bound) {
  KEEP_ERRNO;
  char path[PATH_MAX];
  if (!address || !probe_active()) return;
  if (address->sa_family == AF_UNIX && write_local(address, size, path) && *path == '/') {
    bound ? note_write(TRACE_REPLACE, AT_FDCWD, path, NO_FOLLOW, TRACE_MISSING)
          : note_use(TRACE_LOOK, AT_FDCWD, path, NO_FOLLOW);
  }
  if (bound && type_of(socket) == SOCK_DGRAM) note_serving(socket);
}

// A call counts even if nobody answers: another time, somebody may.
void note_connect(int socket, const struct sockaddr *address, socklen_t size, bool connected) {
  KEEP_ERRNO;
  char path[PATH_MAX];
  if (!connected && errno == ENOENT && address->sa_family == AF_UNIX && write_local(address, size, path)) {
    note_use(TRACE_LOOK, AT_FDCWD, path, FOLLOW); // nobody will while there is no such file
  } else {
    note_address("calls", socket, address, size);
  }
}

WRAP(int, bind, (int socket, const struct sockaddr *address, socklen_t size)) {
  int result = REAL(bind)(socket, address, size);
  note_bind(socket, address, size, result == 0);
  return result;
}

WRAP(int, listen, (int socket, int backlog)) {
  int result = REAL(listen)(socket, backlog);
  if (result == 0) note_serving(socket);
  return result;
}

WRAP(int, connect, (int socket, const struct sockaddr *address, socklen_t size)) {
  int result = REAL(connect)(socket, address, size);
  note_connect(socket, address, size, result == 0);
  return result;
}

WRAP(ssize_t, sendto,
     (int socket, const void *data, size_t length, int flags, const struct sockaddr *address, socklen_t size)) {
  note_address("calls", socket, address, size);
  return REAL(sendto)(socket, data, length, flags, address, size);
}

WRAP(ssize_t, sendmsg, (int socket, const struct msghdr *message, int flags)) {
  note_address("calls", socket, message->msg_name, message->msg_namelen);
  return REAL(sendmsg)(socket, message, flags);
}

WRAP(int, sendmmsg, (int socket, struct mmsghdr *messages, unsigned count, int flags)) {
  for (unsigned i = 0; i < count; i++) {
    const struct msghdr *message = &messages[i].msg_hdr;
    note_address("calls", socket, message->msg_name, message->msg_namelen);
  }
  return REAL(sendmmsg)(socket, messages, count, flags);
}

// A host's name may be a value of the environment, so only its hash is told: "HASH [ADDRESS]".
static void note_name(const char *name, const struct addrinfo *answers) {
  KEEP_ERRNO;
  char text[INET6_ADDRSTRLEN + 32];
  unsigned port = 0;
  char *host = text + sprintf(text, "%016llx ", (unsigned long long)trace_hash(0, name, strlen(name)));
  log_fact("resolves", text, strlen(text));
  for (; answers; answers = answers->ai_next) {
    if (write_host(answers->ai_addr, host, &port)) {
      log_fact("resolves", text, strlen(text));
    }
  }
}

// libc asks name servers by inner calls.
WRAP(int, getaddrinfo, (const char *name, const char *service, const struct addrinfo *hints, struct addrinfo **out)) {
  int error = REAL(getaddrinfo)(name, service, hints, out);
  struct in6_addr literal;
  if (name && *name && inet_pton(AF_INET, name, &literal) != 1 && inet_pton(AF_INET6, name, &literal) != 1) {
    note_name(name, error ? NULL : *out);
  }
  return error;
}

WRAP(struct hostent *, gethostbyname, (const char *name)) {
  note_name(name, NULL);
  return REAL(gethostbyname)(name);
}
