/* LU factorisation without pivoting, of a matrix stored as TILES x TILES square tiles. */
#ifndef TILES
#define TILES 16
#endif
#ifndef B
#define B 48
#endif

typedef float Tile[B][B];

void factor_panels(Tile *tiles, int step);

static void subtract_product(Tile *restrict tile, const Tile *restrict left, const Tile *restrict above) {
  for (int i = 0; i < B; i++)
    for (int j = 0; j < B; j++) {
      float sum = 0;
      for (int k = 0; k < B; k++)
        sum += (*left)[i][k] * (*above)[k][j];
      (*tile)[i][j] -= sum;
    }
}

void factorise(Tile *tiles) {
  for (int step = 0; step < TILES - 1; step++) {
    factor_panels(tiles, step);
#pragma omp parallel for collapse(2)
    for (int row = step + 1; row < TILES; row++)
      for (int column = step + 1; column < TILES; column++)
        subtract_product(&tiles[row * TILES + column], &tiles[row * TILES + step], &tiles[step * TILES + column]);
  }
}
