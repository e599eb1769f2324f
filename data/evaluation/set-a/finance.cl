// Pricing and risk.

float uniform(uint *state) {
  *state = *state * 1664525u + 1013904223u;
  return ((*state >> 8) + 1) * 0x1p-24f;
}

__kernel void asian_option(__global float *payoffs, float spot, float strike, float drift, float volatility, int steps) {
  uint state = get_global_id(0) * 2654435761u;
  float price = spot, sum = 0;
  for (int t = 0; t < steps; t++) {
    float radius = sqrt(-2 * log(uniform(&state)));
    price *= exp(drift + volatility * radius * cospi(2 * uniform(&state)));
    sum += price;
  }
  payoffs[get_global_id(0)] = fmax(sum / steps - strike, 0.0f);
}

// One group for each option, and one work-item for each leaf of its binomial tree.
__kernel void american_put(__global const float4 *options, __global float *prices, __local float *values) {
  int leaf = get_local_id(0), steps = get_local_size(0) - 1;
  float4 option = options[get_group_id(0)];
  float spot = option.x, strike = option.y, dt = option.z / steps, jump = option.w * sqrt(dt);
  float discount = exp(-0.03f * dt), up = (1 / discount - exp(-jump)) / (exp(jump) - exp(-jump));
  values[leaf] = fmax(strike - spot * exp(jump * (2 * leaf - steps)), 0.0f);
  for (int t = steps - 1; t >= 0; t--) {
    barrier(CLK_LOCAL_MEM_FENCE);
    float held = leaf <= t ? discount * mix(values[leaf], values[leaf + 1], up) : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (leaf <= t) values[leaf] = fmax(held, strike - spot * exp(jump * (2 * leaf - t)));
  }
  if (leaf == 0) prices[get_group_id(0)] = values[0];
}

// Each bond has its own number of payments.
__kernel void bond_values(__global const int *payments, __global const float *coupon, __global const float *zeroRates,
                          __global float *value, int bonds) {
  int bond = get_global_id(0);
  if (bond >= bonds) return;
  float sum = 0, discount = 1;
  for (int p = 1; p <= payments[bond]; p++) {
    discount = exp(-zeroRates[p] * 0.5f * p);
    sum += coupon[bond] * discount;
  }
  value[bond] = sum + 100 * discount;
}

__kernel void rolling_volatility(__global const float *returns, __global float *volatility, int days, int window) {
  int day = get_global_id(0), asset = get_global_id(1);
  if (day < window || day >= days) return;
  __global const float *series = returns + asset * days + day - window;
  float mean = 0, squares = 0;
  for (int d = 0; d < window; d++) mean += series[d];
  mean /= window;
  for (int d = 0; d < window; d++) squares += (series[d] - mean) * (series[d] - mean);
  volatility[asset * days + day] = sqrt(252 * squares / (window - 1));
}
