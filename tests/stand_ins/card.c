/* Stands between a sound card and the cog that fills its buffers, and notes when each was asked for.
   `keep_time` is a card of its own, which asks at an exact pace as hardware does. */
#include <stdint.h>
#include <time.h>

#define MOST_CALLS 400000
void (*turn)(int64_t parcel, int64_t n_frames);
double *position, calls[MOST_CALLS][2]; /* when, and how far the ring had then been read */
volatile int64_t n_calls, must_stop;

void noted_turn(int64_t parcel, int64_t n_frames) {
    struct timespec now;
    turn(parcel, n_frames);
    clock_gettime(CLOCK_MONOTONIC, &now);
    if (n_calls < MOST_CALLS)
        calls[n_calls][0] = now.tv_sec + 1e-9 * now.tv_nsec, calls[n_calls][1] = *position, n_calls++;
}

void keep_time(int64_t parcel, int64_t n_frames) {
    struct timespec now;
    for (int64_t due_ns = 0; !must_stop; noted_turn(parcel, n_frames)) {
        clock_gettime(CLOCK_MONOTONIC, &now);
        int64_t now_ns = now.tv_sec * 1000000000 + now.tv_nsec;
        due_ns = (due_ns ? due_ns : now_ns) + n_frames * 1000000000 / 48000;
        if (due_ns > now_ns) nanosleep(&(struct timespec){0, due_ns - now_ns}, 0);
    }
}
