data {
  int N;
  vector[N] y;
}
parameters {
  real first;
  real<lower=0> drift;
  vector[N] z;
}
model {
  first ~ normal(0, 5);
  drift ~ normal(0, 0.3);
  z ~ std_normal();
  y ~ normal(0, exp(first + drift * cumulative_sum(z)));
}
