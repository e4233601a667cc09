// A hidden log variance for every day.
data {
  int<lower=2> N;
  vector[N] y;
}
parameters {
  real typical;
  real<lower=-1, upper=1> memory;
  real<lower=0> step;
  vector[N] z;
}
model {
  vector[N] h = step * z;
  h[1] /= sqrt(1 - square(memory));
  for (t in 2:N) h[t] += memory * h[t - 1];
  typical ~ normal(0, 3);
  (memory + 1) / 2 ~ beta(20, 1.5);
  step ~ normal(0, 1);
  z ~ std_normal();
  y ~ normal(0, exp((typical + h) / 2));
}
