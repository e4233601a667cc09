// A curve that rises to a ceiling, through few points.
data {
  int<lower=1> N;
  vector[N] age, y;
}
parameters {
  real ceiling, rise;
  real<lower=0.5, upper=1> rate;
  real<lower=0> noise;
}
model {
  ceiling ~ normal(0, 10);
  rise ~ normal(0, 10);
  noise ~ normal(0, 1);
  y ~ normal(ceiling - rise * exp(age * log(rate)), noise);
}
