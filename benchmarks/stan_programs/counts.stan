// Counts that are more spread than Poisson's, with a replicate of each.
data {
  int<lower=1> N, K;
  matrix[N, K] X;
  array[N] int<lower=0> y;
}
parameters {
  real intercept;
  vector[K] weight;
  real<lower=0> shape;
}
model {
  intercept ~ normal(0, 3);
  weight ~ normal(0, 1);
  shape ~ gamma(2, 0.2);
  y ~ neg_binomial_2_log(intercept + X * weight, shape);
}
generated quantities {
  array[N] int replicate = neg_binomial_2_log_rng(intercept + X * weight, shape);
}
