// libc's input and output. Each call counts the bytes that it moved.
#include "interpose/intercept.h"

#include <stdio.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

// A datagram's length may be more than the buffer took.
static size_t moved(ssize_t result, size_t limit) {
  return result > 0 ? min_u64(result, limit) : 0;
}

#define FILLS WRITES(to, moved(result, bytes))
#define DRAINS READS(from, moved(result, bytes))

INTERCEPT(ssize_t, read, (int fd, void *to, size_t bytes), (fd, to, bytes), FILLS)
INTERCEPT(ssize_t, __read_chk, (int fd, void *to, size_t bytes, size_t room), (fd, to, bytes, room),
          FILLS)
INTERCEPT(ssize_t, pread, (int fd, void *to, size_t bytes, off_t at), (fd, to, bytes, at), FILLS)
INTERCEPT(ssize_t, pread64, (int fd, void *to, size_t bytes, off_t at), (fd, to, bytes, at), FILLS)
INTERCEPT(ssize_t, recv, (int fd, void *to, size_t bytes, int flags), (fd, to, bytes, flags), FILLS)
INTERCEPT(ssize_t, recvfrom,
          (int fd, void *to, size_t bytes, int flags, __SOCKADDR_ARG peer, socklen_t *length),
          (fd, to, bytes, flags, peer, length), FILLS)

INTERCEPT(ssize_t, write, (int fd, const void *from, size_t bytes), (fd, from, bytes), DRAINS)
INTERCEPT(ssize_t, pwrite, (int fd, const void *from, size_t bytes, off_t at),
          (fd, from, bytes, at), DRAINS)
INTERCEPT(ssize_t, pwrite64, (int fd, const void *from, size_t bytes, off_t at),
          (fd, from, bytes, at), DRAINS)
INTERCEPT(ssize_t, send, (int fd, const void *from, size_t bytes, int flags),
          (fd, from, bytes, flags), DRAINS)
INTERCEPT(ssize_t, sendto,
          (int fd, const void *from, size_t bytes, int flags, __CONST_SOCKADDR_ARG peer,
           socklen_t length),
          (fd, from, bytes, flags, peer, length), DRAINS)

ALWAYS_INLINE void count_parts(const struct iovec *parts, size_t count, ssize_t bytes,
                               unsigned kinds) {
  for (size_t i = 0; bytes > 0 && i < count; i++) {
    count_range(parts[i].iov_base, moved(bytes, parts[i].iov_len), kinds);
    bytes -= (ssize_t)parts[i].iov_len;
  }
}

#define VECTORED(name, kinds)                                                                      \
  INTERCEPT(ssize_t, name, (int fd, const struct iovec *parts, int count), (fd, parts, count),     \
            count_parts(parts, count, result, kinds))                                              \
  INTERCEPT(ssize_t, p##name, (int fd, const struct iovec *parts, int count, off_t at),            \
            (fd, parts, count, at), count_parts(parts, count, result, kinds))
VECTORED(readv, ABI_WRITE)
VECTORED(writev, ABI_READ)
INTERCEPT(ssize_t, recvmsg, (int fd, struct msghdr *message, int flags), (fd, message, flags),
          if (result > 0) count_parts(message->msg_iov, message->msg_iovlen, result, ABI_WRITE))
INTERCEPT(ssize_t, sendmsg, (int fd, const struct msghdr *message, int flags), (fd, message, flags),
          if (result > 0) count_parts(message->msg_iov, message->msg_iovlen, result, ABI_READ))

INTERCEPT(size_t, fread, (void *to, size_t each, size_t count, FILE *file), (to, each, count, file),
          WRITES(to, result *each))
INTERCEPT(size_t, __fread_chk, (void *to, size_t room, size_t each, size_t count, FILE *file),
          (to, room, each, count, file), WRITES(to, result *each))
INTERCEPT(size_t, fwrite, (const void *from, size_t each, size_t count, FILE *file),
          (from, each, count, file), READS(from, result *each))
INTERCEPT(char *, fgets, (char *to, int room, FILE *file), (to, room, file),
          WRITES(to, result ? string_bytes(to) : 0))
INTERCEPT(int, fputs, (const char *text, FILE *file), (text, file), READS_STRING(text))
INTERCEPT(int, puts, (const char *text), (text), READS_STRING(text))

#define GOT_LINE                                                                                   \
  if (result > 0)                                                                                  \
  WRITES(*line, result + 1)
INTERCEPT(ssize_t, getline, (char **line, size_t *room, FILE *file), (line, room, file), GOT_LINE)
INTERCEPT(ssize_t, getdelim, (char **line, size_t *room, int end, FILE *file),
          (line, room, end, file), GOT_LINE)
INTERCEPT(ssize_t, __getdelim, (char **line, size_t *room, int end, FILE *file),
          (line, room, end, file), GOT_LINE)
