// Pupils' abilities, and their questions' difficulty and sharpness.
data {
  int<lower=1> N, pupils, questions;
  array[N] int<lower=1> pupil, question;
  array[N] int<lower=0, upper=1> right;
}
parameters {
  vector[pupils] ability;
  vector[questions] difficulty;
  vector<lower=0>[questions] sharpness;
}
model {
  ability ~ std_normal();
  difficulty ~ normal(0, 2);
  sharpness ~ lognormal(0, 0.5);
  right ~ bernoulli_logit(sharpness[question] .* (ability[pupil] - difficulty[question]));
}
