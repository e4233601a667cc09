// A Gaussian process, with its curve integrated out: little data, and much work.
data {
  int<lower=1> N;
  array[N] real x;
  vector[N] y;
}
parameters {
  real<lower=0> length, height, noise;
}
model {
  matrix[N, N] covariance = add_diag(gp_exp_quad_cov(x, height, length), square(noise));
  length ~ inv_gamma(5, 5);
  height ~ normal(0, 2);
  noise ~ normal(0, 1);
  y ~ multi_normal_cholesky(rep_vector(0, N), cholesky_decompose(covariance));
}
