/* Local alignment of a query profile against each of many sequences, a row of the table at a time. */
#ifndef LENGTH
#define LENGTH 8192
#endif
enum { SEQUENCES = 32, ROWS = 64, LETTERS = 4, OPEN = 5, EXTEND = 1 };

static int max(int a, int b) { return a > b ? a : b; }

static void next_row(const int *restrict above, int *restrict row, int *restrict gaps,
                     const int *restrict weights, const int *restrict profile) {
  int left = 0;
  for (int j = 1; j < LENGTH; j++) {
    int score = weights[0] * profile[j] + weights[1] * profile[LENGTH + j] +
                weights[2] * profile[2 * LENGTH + j] + weights[3] * profile[3 * LENGTH + j];
    gaps[j] = max(gaps[j] - EXTEND, above[j] - OPEN);
    int best = max(0, max(above[j - 1] + score / 16, gaps[j]));
    left = max(best, left - OPEN);
    row[j] = left;
  }
}

void align(const int *sequences, const int *profile, int (*rows)[2][LENGTH], int (*gaps)[LENGTH]) {
#pragma omp parallel for
  for (int s = 0; s < SEQUENCES; s++)
    for (int i = 0; i < ROWS; i++)
      next_row(rows[s][i % 2], rows[s][1 - i % 2], gaps[s], &sequences[(s * ROWS + i) * LETTERS], profile);
}
