/* Preloaded into the agent, this counts its syncs in the file $SYNC_COUNT and adds $SYNC_MICROS to each. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static uint64_t *count;
static int micros;

__attribute__((constructor)) static void start(void) {
  int file = open(getenv("SYNC_COUNT"), O_RDWR);
  count = mmap(NULL, sizeof *count, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  micros = atoi(getenv("SYNC_MICROS"));
}

static long synced(long result) {
  if (result >= 0) {
    __atomic_add_fetch(count, 1, __ATOMIC_RELAXED);
    usleep(micros);
  }
  return result;
}

/* Derby opens its log for synchronous writes, so each write to it is a sync. */
static long written(int file, long result) {
  return result >= 0 && (fcntl(file, F_GETFL) & O_DSYNC) ? synced(result) : result;
}

int fsync(int file) { return synced(syscall(SYS_fsync, file)); }

int fdatasync(int file) { return synced(syscall(SYS_fdatasync, file)); }

ssize_t write(int file, const void *bytes, size_t size) { return written(file, syscall(SYS_write, file, bytes, size)); }

ssize_t pwrite64(int file, const void *bytes, size_t size, off64_t at) {
  return written(file, syscall(SYS_pwrite64, file, bytes, size, at));
}
