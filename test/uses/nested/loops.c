/* Each inner loop ends with the verdict that C's rules give it, then its reductions or the kinds of its blockers. */
#include <math.h>
#include <stdlib.h>
#include <omp.h>
#define R restrict
#define OUTER _Pragma("omp parallel for") for (int i = 0; i < m; i++)

int size;
double grid[64][64], other[64][64];
void trace(int);
struct body { float x, y, v; };
static float twice(float x) { return 2 * x; }
static void copy(float *R to, const float *R from, int n) {
  for (int j = 0; j < n; j++) to[j] = from[j]; // independent
}

void indices(int m, int n, int step, float *R a, float *R b, int *R at, struct body *R p) {
  OUTER {
    for (int j = 0; j < n; j++) a[i * n + j] = twice(b[j]) + sinf(a[i * n + j]); // independent
    for (int j = n - 1; j >= 0; j--) a[j] += 1; // independent
    for (int j = 1; j < n; j++) a[j] = a[j - 1]; // dependent: dependence
    for (int j = 0; j < n; j++) a[j] = a[j + 1]; // dependent: dependence
    for (int j = 0; j < n; j++) a[2 * j] = a[2 * j + 1]; // independent
    for (int j = 0; j < n; j++) a[j] = a[j + n]; // independent
    for (int j = 0; j <= n; j++) a[j] = a[j + n]; // dependent: dependence
    for (int j = 0; j < n; j++) a[j] = a[n - 1 - j]; // dependent: dependence
    for (int j = 0; j < n; j++) a[j * step] = b[j]; // dependent: dependence
    for (int j = 0; j < n; j++) a[j * m + i] = b[j]; // independent
    for (int j = 0; j < n; j++) a[j] = b[at[j]]; // independent
    for (int j = 0; j < n; j++) a[at[j]] += b[j]; // dependent: indirect index
    for (int j = 0; j < n; j++) a[j / 2] = b[j]; // dependent: non-linear index
    for (int j = 0; j < n; j++) a[(unsigned char)j] = b[j]; // dependent: non-linear index
    for (int j = 0; j < n; j++) p[j].v = p[j + 1].x; // independent
    for (float *q = a; q < a + n; q++) *q = 0; // independent
    for (int j = at[i]; j < at[i + 1]; j++) a[j] = 0; // independent
    for (int j = 0; j < size; j++) a[omp_get_thread_num() * size + j] = 0; // independent
    for (int j = 0; j < n; j++) // independent
      for (int k = 0; k < n; k++) a[k * n + j] *= 2; // independent
    for (int j = 0; j < n; j++) // dependent: dependence
      for (int k = 0; k <= n; k++) a[j * n + k] *= 2; // independent
    for (int j = 0; j < 64; j++) grid[j][i] = other[i][j] + grid[j][i]; // independent
    copy(a + i * n, a, n);
  }
}

void eliminate(int m, double *a) {
  for (int k = 0; k < m; k++) {
#pragma omp parallel for
    for (int i = k + 1; i < m; i++) {
      for (int j = k + 1; j < m; j++) a[i * m + j] -= a[i * m + k] * a[k * m + j]; // independent
      for (int j = k; j < m; j++) a[i * m + j] -= a[i * m + k] * a[k * m + j]; // dependent: dependence
    }
  }
}

void pointers(int m, int n, float *a, float *b, int *counts, float **rows) {
  float *fresh = malloc(n * sizeof(float));
  OUTER {
    for (int j = 0; j < n; j++) a[j] = b[j]; // dependent: aliasing
    for (int j = 0; j < n; j++) a[j] = counts[j]; // independent
    for (int j = 0; j < n; j++) fresh[j] = a[j + 1]; // independent
    for (int j = 0; j < n; j++) rows[i][j] *= 2; // independent
    for (int j = 0; j < n; j++) rows[j][i] *= 2; // dependent: aliasing
    for (int j = 0; j < size; j++) counts[j] = 0; // dependent: aliasing, exit
    for (int j = 0; j < n; j++) trace(j); // dependent: call
    for (int j = 0; j < n; j++) if (a[j] < 0) break; else a[j] = 1; // dependent: exit
  }
}

void scalars(int m, int n, float *R a, float *R b, float *R out) {
  OUTER {
    float s = 0, t, low = 0, high = 0, shared[2] = {0, 0};
    int found = 0, count = 0;
    for (int j = 0; j < n; j++) { t = a[j]; b[j] = t * t; } // independent
    for (int j = 0; j < n; j++) { float own[2]; own[j & 1] = a[j]; b[j] = own[j & 1]; } // independent
    for (int j = 0; j < n; j++) { shared[j & 1] = a[j]; b[j] = shared[0]; } // dependent: non-linear index
    for (int j = 0; j < n; j++) s += a[j] * b[j]; // reduction: s +
    for (int j = 0; j < n; j++) if (a[j] > 0) count++; // reduction: count +
    for (int j = 0; j < n; j++) if (a[j] > high) high = a[j]; // reduction: high max
    for (int j = 0; j < n; j++) low = low < a[j] ? low : a[j]; // reduction: low min
    for (int j = 0; j < n; j++) if (a[j] == 0) found = j; // reduction: found last
    for (int j = 0; j < n; j++) out[i] += a[j]; // reduction: out[…] +
    for (int j = 0; j < n; j++) s = a[j] - s; // dependent: recurrence
    for (int j = 0; j < n; j++) { t = low; low = high; high = t; } // dependent: recurrence
    for (int j = 0; j < n; j++) s = 2 * s + a[j]; // dependent: recurrence
    for (int j = 0; j < n; j++) { s += a[j]; b[j] = s; } // dependent: recurrence
    for (int j = 0; j < n; j++) if (a[j] > high) { high = a[j]; found = j; } // dependent: recurrence
    for (int j = 0; j < n; j++) if (a[j] > 0) b[count++] = a[j]; // dependent: non-linear index, recurrence
    for (int j = 0; j < n; j++) { a[j] = sqrtf(b[j]); out[j] = a[j - 1] + 1; } // fission: dependence
    out[i] = s + low + high + found + count;
  }
}

#if 0
#pragma omp parallel for
#endif
