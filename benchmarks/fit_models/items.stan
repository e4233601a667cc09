data {
  int P;
  int Q;
  array[P, Q] int y;
}
parameters {
  vector[P] z;
  vector[Q] difficulty;
  real<lower=0> spread;
}
model {
  z ~ std_normal();
  difficulty ~ normal(0, 2);
  spread ~ normal(0, 2);
  for (q in 1:Q) y[:, q] ~ bernoulli_logit(spread * z - difficulty[q]);
}
