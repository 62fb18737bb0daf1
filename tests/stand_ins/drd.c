/* Force Dimension's libdrd, for one device whose id is 3. `kind` is its type: 60 a Falcon, 104 a sigma.7. */
#include <stdbool.h>
#include "bench.h"

#define CHECK if (id != 3 || !bench->is_open || bench->is_broken) return -1
static bool is_expert;

int dhdOpen(void) { return bench->is_broken ? -1 : (bench->is_open = 1, 3); }
int dhdClose(char id) { return bench->is_open = 0; }
const char *dhdErrorGetLastStr(void) { return "no device found"; }
int dhdGetSystemType(char id) { return bench->kind; }
bool dhdHasWrist(char id) { return bench->kind == 104; }
bool dhdHasActiveWrist(char id) { return bench->kind == 104; }
int dhdEnableExpertMode(void) { return is_expert = 1, 0; }
int dhdDisableExpertMode(void) { return is_expert = 0; }
int dhdSetWatchdog(unsigned char value, char id) { return is_expert ? (bench->watchdog = value, 0) : -1; }
int dhdEnableForce(unsigned char is_on, char id) { CHECK; return bench->is_enabled = is_on, 0; }
unsigned dhdGetButtonMask(char id) { return bench->buttons; }
int dhdGetOrientationFrame(double matrix[3][3], char id) { CHECK; return memcpy(matrix, bench->matrix, 72), 0; }

int dhdGetPosition(double *x, double *y, double *z, char id) {
    CHECK;
    *x = bench->position[0], *y = bench->position[1], *z = bench->position[2] - 0.01 * has_moved();
    return 1; /* DHD_TIMEGUARD, which is no error */
}

int dhdSetForce(double x, double y, double z, char id) { CHECK; return set_force((double[]){x, y, z}), 0; }

int dhdSetForceAndTorque(double x, double y, double z, double a, double b, double c, char id) {
    memcpy(bench->torque, (double[]){a, b, c}, 24);
    return dhdSetForce(x, y, z, id);
}
