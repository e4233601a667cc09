data {
  int N;
  int G;
  array[N] int g1;
  vector[N] x;
  vector[N] y;
}
parameters {
  vector[2] mean;
  vector<lower=0>[2] variety;
  vector[G] u;
  vector[G] v;
  real<lower=0> noise;
}
model {
  vector[G] level = mean[1] + variety[1] * u;
  vector[G] slope = mean[2] + variety[2] * v;
  mean ~ normal(0, 5);
  variety ~ normal(0, 1);
  u ~ std_normal();
  v ~ std_normal();
  noise ~ normal(0, 2);
  y ~ normal(level[g1] + slope[g1] .* x, noise);
}
