// Yes or no, from 25 correlated predictors.
data {
  int<lower=1> N, K;
  matrix[N, K] X;
  array[N] int<lower=0, upper=1> y;
}
parameters {
  real intercept;
  vector[K] weight;
}
model {
  intercept ~ normal(0, 3);
  weight ~ normal(0, 1);
  y ~ bernoulli_logit_glm(X, intercept, weight);
}
