// A hidden Markov chain of two states, by the forward algorithm.
data {
  int<lower=2> N;
  vector[N] y;
}
parameters {
  array[2] simplex[2] next;
  ordered[2] level;
  real<lower=0> noise;
}
model {
  vector[2] forward = [normal_lpdf(y[1] | level[1], noise), normal_lpdf(y[1] | level[2], noise)]';
  for (t in 2:N) {
    vector[2] before = forward;
    for (k in 1:2)
      forward[k] = log_sum_exp(before[1] + log(next[1, k]), before[2] + log(next[2, k]))
                   + normal_lpdf(y[t] | level[k], noise);
  }
  level ~ normal([0, 3]', 1);
  noise ~ normal(0, 2);
  target += log_sum_exp(forward);
}
