// A centred hierarchy of intercepts, with each row's log likelihood.
data {
  int<lower=1> N, J;
  array[N] int<lower=1, upper=J> group;
  vector[N] x, y;
}
parameters {
  vector[J] level;
  real typical, slope;
  real<lower=0> spread, noise;
}
model {
  typical ~ normal(0, 10);
  slope ~ normal(0, 10);
  spread ~ normal(0, 1);
  noise ~ normal(0, 1);
  level ~ normal(typical, spread);
  y ~ normal(level[group] + slope * x, noise);
}
generated quantities {
  vector[N] log_lik;
  for (n in 1:N) log_lik[n] = normal_lpdf(y[n] | level[group[n]] + slope * x[n], noise);
}
