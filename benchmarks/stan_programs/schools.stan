// Eight groups' effects, not centred.
data {
  int<lower=1> J;
  vector[J] y;
  vector<lower=0>[J] error;
}
parameters {
  real typical;
  real<lower=0> spread;
  vector[J] z;
}
transformed parameters {
  vector[J] effect = typical + spread * z;
}
model {
  typical ~ normal(0, 5);
  spread ~ cauchy(0, 5);
  z ~ std_normal();
  y ~ normal(effect, error);
}
