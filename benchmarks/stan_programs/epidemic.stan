// An outbreak's differential equations, solved at every guess.
functions {
  vector change(real t, vector state, real contact, real recovery) {
    real caught = contact * state[1] * state[2];
    return [-caught, caught - recovery * state[2]]';
  }
}
data {
  int<lower=1> N;
  array[N] real day;
  array[N] int<lower=0> ill;
}
parameters {
  real<lower=0> contact, recovery;
  real<lower=0, upper=1> first;
}
model {
  array[N] vector[2] state = ode_rk45(change, [1 - first, first]', 0, day, contact, recovery);
  contact ~ lognormal(0, 0.5);
  recovery ~ lognormal(-1, 0.5);
  first ~ beta(1, 50);
  for (n in 1:N) ill[n] ~ poisson(1000 * abs(state[n, 2]) + 0.1);
}
