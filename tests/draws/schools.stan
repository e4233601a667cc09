data {
  int J;
  vector[J] y;
  vector[J] sigma;
  int K;
}
parameters {
  real mu;
  real<lower=0> tau;
  vector[J] theta;
}
model {
  mu ~ normal(0, 5);
  tau ~ cauchy(0, 5);
  theta ~ normal(mu, tau);
  y ~ normal(theta, sigma);
}
generated quantities {
  matrix[2, 3] M = [[11, 12, 13], [21, 22, 23]] + mu / 100;
  real one = 1;
  real root = sqrt(mu);
  array[K] real noise = normal_rng(rep_vector(mu, K), 10);
}
