/* Preloaded, makes the kernel's Landlock look like version LANDLOCK_ABI: 4 is that of Linux 6.8,
 * and 0 is none. Like such a kernel, it refuses the rights that came later. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>

static long (*real)(long, ...);
static int abi;

__attribute__((constructor)) static void prepare(void) {
    real = dlsym(RTLD_NEXT, "syscall");
    abi = atoi(getenv("LANDLOCK_ABI"));
    unsetenv("LD_PRELOAD"); /* It is not for the programs that glass starts. */
}

long syscall(long number, ...) {
    long a[6];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < 6; i++) a[i] = va_arg(list, long);
    va_end(list);
    if (number == SYS_landlock_create_ruleset) {
        const uint64_t *rights = (const uint64_t *)a[0]; /* files, network, scopes */
        int file_rights = 12 + (abi < 3 ? abi : 3);
        if (abi == 0) return errno = ENOSYS, -1;
        if (!rights) return abi;
        if (rights[0] >> file_rights) return errno = EINVAL, -1;
        if ((size_t)a[1] > 16 && rights[2]) return errno = E2BIG, -1;
    }
    return real(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}
