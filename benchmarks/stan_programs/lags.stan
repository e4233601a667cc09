// An autoregression, written as loops.
data {
  int<lower=1> N, K;
  array[N] real y;
}
parameters {
  real level;
  array[K] real weight;
  real<lower=0> noise;
}
model {
  level ~ normal(0, 10);
  weight ~ normal(0, 10);
  noise ~ cauchy(0, 2.5);
  for (t in (K + 1):N) {
    real expected = level;
    for (k in 1:K) expected += weight[k] * y[t - k];
    y[t] ~ normal(expected, noise);
  }
}
