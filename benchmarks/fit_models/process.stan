data {
  int N;
  array[N] real x;
  vector[N] y;
}
parameters {
  real<lower=0> length;
  real<lower=0> height;
  real<lower=0> noise;
}
model {
  matrix[N, N] covariance = add_diag(gp_exp_quad_cov(x, height, length), square(noise));
  length ~ lognormal(1, 0.7);
  height ~ normal(0, 3);
  noise ~ normal(0, 2);
  y ~ multi_normal_cholesky(rep_vector(0, N), cholesky_decompose(covariance));
}
