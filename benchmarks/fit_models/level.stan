data {
  int N;
  vector[N] y;
}
parameters {
  vector[N] state;
  real<lower=0> drift;
  real<lower=0> noise;
}
model {
  drift ~ lognormal(-1, 0.7);
  noise ~ lognormal(0, 0.7);
  state[1] ~ normal(0, 5);
  state[2:N] ~ normal(state[1:N - 1], drift);
  y ~ normal(state, noise);
}
