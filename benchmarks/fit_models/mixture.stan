data {
  int N;
  vector[N] y;
}
parameters {
  real low;
  real<lower=0> gap;
  vector<lower=0>[2] sd;
  real<lower=0, upper=1> share;
}
model {
  low ~ normal(-1, 1);
  gap ~ lognormal(1, 0.5);
  sd ~ lognormal(0, 0.5);
  for (n in 1:N) target += log_mix(share, normal_lpdf(y[n] | low, sd[1]), normal_lpdf(y[n] | low + gap, sd[2]));
}
