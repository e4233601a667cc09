data {
  int N;
  vector[N] x;
  vector[N] y;
}
parameters {
  real level;
  real slope;
  real<lower=0> spread;
}
model {
  level ~ normal(0, 10);
  slope ~ normal(0, 10);
  spread ~ normal(0, 5);
  y ~ normal(level + slope * x, spread);
}
