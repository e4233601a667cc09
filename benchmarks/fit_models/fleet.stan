data {
  int N;
  vector[N] x;
  array[N] int y;
}
parameters {
  real typical;
  real<lower=0> variety;
  vector[N] z;
}
model {
  typical ~ normal(0, 3);
  variety ~ normal(0, 1);
  z ~ std_normal();
  y ~ poisson_log(typical + variety * z + log(x));
}
