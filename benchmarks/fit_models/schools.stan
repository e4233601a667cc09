data {
  vector[8] y;
  vector[8] sd;
}
parameters {
  real typical;
  real<lower=0> variety;
  vector[8] z;
}
model {
  typical ~ normal(0, 5);
  variety ~ normal(0, 5);
  z ~ std_normal();
  y ~ normal(typical + variety * z, sd);
}
