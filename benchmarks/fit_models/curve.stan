data {
  int N;
  vector[N] x;
  vector[N] y;
}
parameters {
  real base;
  real<lower=0> rise;
  real<lower=0> half;
  real<lower=0> steepness;
  real<lower=0> noise;
}
model {
  base ~ normal(0, 5);
  rise ~ normal(0, 10);
  half ~ lognormal(0, 2);
  steepness ~ lognormal(0, 1);
  noise ~ normal(0, 2);
  y ~ normal(base + rise ./ (1 + pow(half ./ x, steepness)), noise);
}
