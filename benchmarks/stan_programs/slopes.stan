// Intercepts and slopes that vary together between groups.
data {
  int<lower=1> N, J;
  array[N] int<lower=1, upper=J> group;
  vector[N] x, y;
}
parameters {
  vector[2] typical;
  vector<lower=0>[2] spread;
  cholesky_factor_corr[2] root;
  matrix[2, J] z;
  real<lower=0> noise;
}
transformed parameters {
  matrix[J, 2] effect = (diag_pre_multiply(spread, root) * z)';
}
model {
  typical ~ normal(0, 5);
  spread ~ exponential(1);
  root ~ lkj_corr_cholesky(2);
  to_vector(z) ~ std_normal();
  noise ~ exponential(1);
  y ~ normal(typical[1] + effect[group, 1] + (typical[2] + effect[group, 2]) .* x, noise);
}
