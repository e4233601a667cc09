// A straight line, on a predictor that is neither centred nor scaled.
data {
  int<lower=1> N;
  vector[N] x, y;
}
parameters {
  real intercept, slope;
  real<lower=0> noise;
}
model {
  noise ~ cauchy(0, 2.5);
  y ~ normal(intercept + slope * x, noise);
}
