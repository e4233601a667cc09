// Returns whose variance remembers its past. One bound depends on another parameter.
data {
  int<lower=2> N;
  vector[N] y;
}
parameters {
  real drift;
  real<lower=0> base;
  real<lower=0, upper=1> shock;
  real<lower=0, upper=1 - shock> memory;
}
model {
  vector[N] variances;
  variances[1] = 1;
  for (t in 2:N) variances[t] = base + shock * square(y[t - 1] - drift) + memory * variances[t - 1];
  y ~ normal(drift, sqrt(variances));
}
