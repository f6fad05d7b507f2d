#include "sectors.h"

#include <math.h>
#include <pthread.h>
#include <stddef.h>

enum { CELLS = 1600 };

static pthread_mutex_t sector_lock = PTHREAD_MUTEX_INITIALIZER;
static int visible_comets = 300;

// The mistake is to hold the lock throughout, and not just to store the result.
static void *generate_sector(void *unused) {
    pthread_setname_np(pthread_self(), "Streamer");
    pthread_mutex_lock(&sector_lock);
    double dust = 0;
    for (int x = 0; x < CELLS; x++)
        for (int y = 0; y < CELLS; y++) dust += fabs(sin(x * 0.37 + cos(y * 0.11 + x)));
    visible_comets = (int)(500 * dust / CELLS / CELLS);
    pthread_mutex_unlock(&sector_lock);
    return unused;
}

void stream_next_sector(void) {
    pthread_t streamer;
    if (pthread_create(&streamer, NULL, generate_sector, NULL) == 0) pthread_detach(streamer);
}

int count_visible_comets(void) {
    pthread_mutex_lock(&sector_lock);
    int count = visible_comets;
    pthread_mutex_unlock(&sector_lock);
    return count;
}
