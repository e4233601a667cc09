// Two normal heaps, kept in order.
data {
  int<lower=1> N;
  vector[N] y;
}
parameters {
  ordered[2] middle;
  vector<lower=0>[2] width;
  real<lower=0, upper=1> share;
}
model {
  middle ~ normal(0, 3);
  width ~ normal(0, 2);
  share ~ beta(5, 5);
  for (n in 1:N)
    target += log_mix(share, normal_lpdf(y[n] | middle[1], width[1]), normal_lpdf(y[n] | middle[2], width[2]));
}
