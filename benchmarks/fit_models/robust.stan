data {
  int N;
  int K;
  matrix[N, K] x;
  vector[N] y;
}
parameters {
  real level;
  vector[K] b;
  real<lower=0> scale;
  real<lower=0> df;
}
model {
  level ~ normal(0, 10);
  b ~ normal(0, 3);
  scale ~ normal(0, 2);
  df ~ lognormal(2, 1);
  y ~ student_t(df, level + x * b, scale);
}
