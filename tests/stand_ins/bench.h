/* BENCH of __init__.py, in the file STATE. Axes and units are the vendor's. */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

static struct {
    double position[3], matrix[3][3], force[3], torque[3];
    double buttons, kind, is_broken, is_open, is_enabled, watchdog, moves_at_s, pushed_at_s;
} *bench;

__attribute__((constructor)) static void attach(void) {
    bench = mmap(0, sizeof *bench, PROT_READ | PROT_WRITE, MAP_SHARED, open(STATE, O_RDWR), 0);
}

static double now_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + 1e-9 * now.tv_nsec;
}

static int has_moved(void) { return bench->moves_at_s && now_s() >= bench->moves_at_s; }

static void set_force(const double force[3]) {
    for (int n = 0; n < 3; n++) bench->force[n] = bench->is_enabled ? force[n] : 0;
    if (has_moved() && !bench->pushed_at_s && (bench->force[0] || bench->force[1] || bench->force[2]))
        bench->pushed_at_s = now_s();
}
