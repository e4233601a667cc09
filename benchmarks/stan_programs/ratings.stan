// Answers on a scale of five.
data {
  int<lower=1> N, K;
  matrix[N, K] X;
  array[N] int<lower=1, upper=5> y;
}
parameters {
  vector[K] weight;
  ordered[4] cuts;
}
model {
  weight ~ normal(0, 2);
  cuts ~ normal(0, 4);
  y ~ ordered_logistic(X * weight, cuts);
}
