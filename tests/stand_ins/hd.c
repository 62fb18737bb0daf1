/* OpenHaptics' HD, with a servo thread at 1 kHz. `kind` is how many degrees of freedom have motors. */
#include <pthread.h>
#include <unistd.h>
#include "bench.h"

typedef struct { unsigned code; int internal; unsigned device; } Error;
static unsigned (*callback)(void *), error;
static volatile int is_running, is_in_frame;
static pthread_t servo;

static void *serve(void *data) {
    while (is_running && callback(data)) usleep(1000);
    return 0;
}

unsigned hdInitDevice(const char *name) {
    if (bench->is_broken || (name && strcmp(name, "Left"))) return error = 0x0303, ~0u;
    return bench->is_open = 1, 7;
}

Error hdGetError(void) { Error last = {error, 0, 7}; return error = 0, last; }
const char *hdGetErrorString(unsigned code) { return code == 0x0302 ? "Communication Error" : "Other Error"; }
void hdDisableDevice(unsigned device) { bench->is_open = device != 7; }
void hdEnable(unsigned what) { if (what == 0x4000) bench->is_enabled = 1; }
void hdDisable(unsigned what) { if (what == 0x4000) bench->is_enabled = 0; }
void hdBeginFrame(unsigned device) { is_in_frame = device == 7; }
void hdEndFrame(unsigned device) { is_in_frame = 0; if (bench->is_broken) error = 0x0302; }
unsigned long hdScheduleAsynchronous(void *function, void *data, unsigned short rank) { return callback = function, 1; }
void hdUnschedule(unsigned long job) { callback = 0; }
void hdStartScheduler(void) { is_running = 1, pthread_create(&servo, 0, serve, 0); }
void hdStopScheduler(void) { is_running = 0, pthread_join(servo, 0); }
void hdGetIntegerv(unsigned what, int *value) { *value = what == 0x2554 ? bench->kind : bench->buttons; }

void hdGetDoublev(unsigned what, double *values) {
    switch (what) {
    case 0x2551: memcpy(values, (double[]){-80, -60, -35, 80, 60, 45}, 48); break;
    case 0x2602: *values = 0.5; break;
    case 0x2603: *values = 3.3; break;
    case 0x2609: *values = 0.003; break;
    case 0x2622: *values = 188; break;
    case 0x2052:
        for (int column = 0; column < 4; column++)
            for (int row = 0; row < 3; row++)
                values[4 * column + row] = column < 3 ? bench->matrix[row][column] : bench->position[row];
        break;
    default: error = 0x0100;
    }
}

void hdSetDoublev(unsigned what, const double *values) {
    if (!is_in_frame) error = 0x0402;
    else if (what == 0x2700) set_force(values);
    else if (what == 0x2701) memcpy(bench->torque, values, 24);
    else error = 0x0100;
}
