/* (1+1)-ENAS with one-bit local mutation on Lemma 3.2: a plain loop that rescores one cell. */
#include <stdint.h>

enum { CELLS = M - 1, N = 2 * R * M, OPTIMUM = 2 * R * CELLS * (N + 2) };

static uint64_t state = 88172645463325252u;

static int below(int size) { /* Marsaglia's xorshift */
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return (state >> 32) * size >> 32;
}

static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }

static int part(const int *n, int cell) {
    int segments = min(n[1], R) + min(n[0], R + max(R - n[1], 0));
    if (cell == CELLS - 1) segments -= max(0, min(n[1] - R, R - n[2]));
    return min(n[1] + n[2], 2 * R) * (N + 1) + segments;
}

void search(int runs, int64_t *times) {
    for (int run = 0; run < runs; run++) {
        int x[CELLS][3], parts[CELLS], score = 0;
        for (int cell = 0; cell < CELLS; cell++) {
            for (int k = 0; k < 3; k++) x[cell][k] = 1 + below(R);
            score += parts[cell] = part(x[cell], cell);
        }
        int64_t generations = 0;
        for (; score < OPTIMUM; generations++) {
            int cell = below(CELLS), kind = below(3), operation = below(3);
            int child[3] = {x[cell][0], x[cell][1], x[cell][2]};
            if (operation == 0) {
                child[kind]++;
            } else if (child[kind] > 0) {
                child[kind]--;
                if (operation == 2) child[(kind + 1 + below(2)) % 3]++;
            }
            int gain = part(child, cell) - parts[cell];
            if (gain >= 0) {
                for (int k = 0; k < 3; k++) x[cell][k] = child[k];
                parts[cell] += gain;
                score += gain;
            }
        }
        times[run] = generations;
    }
}
