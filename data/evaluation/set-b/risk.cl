// Trading and insurance.

float normal_cdf(float x) { return 0.5f * erfc(-x * M_SQRT1_2_F); }

// Bisects for the volatility at which a call has its quoted price. The spot is 1.
__kernel void implied_volatility(__global const float *strike, __global const float *years, __global const float *quote,
                                 __global float *volatility, int count) {
  int i = get_global_id(0);
  if (i >= count) return;
  float low = 0.01f, high = 3;
  for (int step = 0; step < 24; step++) {
    float middle = (low + high) / 2, spread = middle * sqrt(years[i]);
    float d = -log(strike[i]) / spread + spread / 2;
    if (normal_cdf(d) - strike[i] * normal_cdf(d - spread) > quote[i]) high = middle;
    else low = middle;
  }
  volatility[i] = low;
}

// The profit of a moving-average rule for each pair of smoothing rates.
__kernel void backtest(__global const float *prices, __global float2 *results, int ticks) {
  float fastRate = 1.0f / (2 + get_global_id(0)), slowRate = 1.0f / (70 + 4 * get_global_id(1));
  float fast = prices[0], slow = fast, profit = 0, peak = 0, drawdown = 0;
  for (int t = 1; t < ticks; t++) {
    profit += (fast > slow ? 1 : -1) * (prices[t] - prices[t - 1]);
    peak = fmax(peak, profit);
    drawdown = fmax(drawdown, peak - profit);
    fast += fastRate * (prices[t] - fast);
    slow += slowRate * (prices[t] - slow);
  }
  results[get_global_id(1) * get_global_size(0) + get_global_id(0)] = (float2)(profit, drawdown);
}

// What a reinsurer pays in each simulated year of catastrophes.
__kernel void annual_losses(__global const int *eventCounts, __global const int *events, __global const float *losses,
                            __global float *paid, int mostEvents, float retention, float limit) {
  int year = get_global_id(0);
  float sum = 0;
  for (int i = 0; i < eventCounts[year]; i++) sum += clamp(losses[events[year * mostEvents + i]] - retention, 0.0f, limit);
  paid[year] = sum;
}

// Quasi-random numbers, from the Gray code of each point's index.
__kernel void sobol(__global const uint *directions, __global float *points, int count) {
  uint i = get_global_id(0), dimension = get_global_id(1), x = 0;
  for (uint gray = i ^ i >> 1, bit = 0; gray != 0; gray >>= 1, bit++)
    if (gray & 1) x ^= directions[32 * dimension + bit];
  points[dimension * count + i] = x * 0x1p-32f;
}
