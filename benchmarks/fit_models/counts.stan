data {
  int N;
  int G;
  int H;
  array[N] int g1;
  array[N] int h1;
  vector[N] x;
  array[N] int y;
}
parameters {
  real level;
  real slope;
  vector<lower=0>[2] variety;
  vector[G] u;
  vector[H] v;
  real<lower=0> shape;
}
model {
  level ~ normal(0, 3);
  slope ~ normal(0, 1);
  variety ~ normal(0, 1);
  u ~ std_normal();
  v ~ std_normal();
  shape ~ lognormal(1, 1);
  y ~ neg_binomial_2_log(level + slope * x + variety[1] * u[g1] + variety[2] * v[h1], shape);
}
