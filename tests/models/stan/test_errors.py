"""What is wrong with a program or its data is named, with its line."""

import numpy as np
import pytest

import tui_mcmc
from tui_mcmc.core import extras
from tui_mcmc.core.errors import InputError
from tui_mcmc.models.stan.posterior import load_stan

PLAIN = "parameters { real a; }\nmodel { a ~ std_normal(); }\n"
TAKES_DATA = f"""data {{
  int<lower=0> N;  // a comment; with }} in it
  vector<lower=0, upper=(N > 1 ? 9 : 8)>[N] y;
  array[N] int k;
  matrix[max(N - 1, 0), N] M;
}}
{PLAIN} generated quantities {{ real corner = M[1, N], last = y[N] + k[N]; }}"""
DATA = {"N": 3, "y": [1, 2, 3.5], "k": [1, 2, 3], "M": [[1, 2, 3], [4, 5, 6]]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("parameters {\n real a }", 'line 2: .*Expected ";"'),
        ("parameters { real a; }\nmodel {\n b ~ std_normal(); }", 'line 3: Identifier "b" not in scope'),
        ('transformed data { real x = 1;\n reject("no;}");\n x = 2; }' + PLAIN, "line 2: no;}"),
        ("parameters { vector[2] a; }\nmodel { for (i in 0:2)\n a[i] ~ std_normal(); }", "line 3: .*bounds"),
        (
            "parameters { vector[2] a; } model {\n a ~ normal([1, 2, 3]', 1);\n a[1] ~ std_normal(); }",
            "line 2: .*size",
        ),
        (
            "parameters { real a; } model { a ~ std_normal();\n 1 ~ normal(a, -1); }",
            "line 2: .*Scale .* starts",
        ),
        (
            "parameters { real a; } model { a ~ std_normal();\n 5 ~ uniform(0, inv_logit(a)); }",
            "line 2: .*-inf",
        ),
        (PLAIN + "generated quantities { vector[2] c;\n c[3] = 1; }", "line 4: .*out of bounds"),
        (
            PLAIN + "generated quantities {\n real c = normal_lpdf([1, 2]' | [a, a, a]', 1); }",
            "line 4: .*size",
        ),
        ("parameters { real a;\n real b; } model { a ~ std_normal(); }", "line 2: nothing constrains b"),
        (
            "parameters { real a;\n real<lower=0> b; } model { a ~ std_normal(); }",
            "line 2: nothing constrains b",
        ),
        ("generated quantities { real c = normal_rng(0, 1); }", "0 parameters"),
        ('\n#include "absent.stan"\n', 'line 2: there is no "absent.stan"'),
        ("#include m.stan", "include itself"),
        (TAKES_DATA, "line 2: the program needs N, y, k and M"),
    ],
)
def test_a_faulty_program(saved, text, message):
    with pytest.raises(InputError, match=f"m.stan.*{message}"):
        tui_mcmc.fit(saved(text, "m.stan"))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"N": 3, "Y": [1, 2, 3]}, 'line 3: the data lacks y, k and M. Is "Y" meant'),
        (DATA | {"y": [1, 2]}, r"line 3: y should be 3 values \(N\), but the data has 2"),
        (DATA | {"y": [1, -2, 3]}, "line 3: y is -2"),
        (DATA | {"y": [1, None, 3]}, r"line 3: y\[2\] in the data is null"),
        (DATA | {"k": [1, 2.5, 3]}, r"line 4: k\[2\] in the data is 2.5"),
        (DATA | {"M": [[1, 4], [2, 5], [3, 6]]}, "line 5: M should be 2 × 3 .* Transpose it"),
        (DATA | {"M": [[1, 2, 3], [4]]}, "line 5: M .* different lengths"),
        ('{"N": 3,\n "y": [1, 2,', "d.json, line 2: this is not valid JSON"),
        ("N <- 3", "d.json: a Stan program's data is JSON"),
    ],
)
def test_faulty_data(saved, data, message):
    with pytest.raises(InputError, match=message):
        load_stan(saved(TAKES_DATA, "m.stan"), saved(data, "d.json") if isinstance(data, str) else data, 1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_as_people_save_them(saved, encoding):
    program = saved(f"// Gödel\n{TAKES_DATA}".replace("\n", "\r\n").encode(encoding), "m.stan")
    text = '{"N": [3.0], "y": [1, 2, 3.5], "k": [0, false, true], '
    text += '"M": [[1, "NaN", "-Inf"], [4, NaN, 6]], "by": "me"}'
    posterior = load_stan(program, saved(text.encode(encoding), "d.json"), 1)
    assert posterior.with_derived(np.zeros((1, 1)), np.random.default_rng(1)).tolist() == [[0, -np.inf, 4.5]]


def test_what_is_empty_may_be_left_out(saved):
    program = saved("data { int K; matrix[K, 2] X; array[0] int none; }" + PLAIN, "m.stan")
    assert load_stan(program, {"K": 0}, 1).names == load_stan(saved(PLAIN, "m.stan"), {}, 1).names == ("a",)


def test_an_include_is_read_beside_the_program_and_blamed_by_its_own_lines(saved):
    saved("#include twice.stan\n", "parts/all.stan")
    saved("// doubles\nreal twice(real x) { return 2 * x; }", "parts/twice.stan")
    text = 'functions {\n#include "parts/all.stan"\n}\n// #include not.stan\nparameters { real a; }\n'
    posterior = load_stan(program := saved(text + "model { target += twice(a); }", "m.stan"), None, 1)
    assert posterior.score(np.array([[3.0]])) == 6
    with pytest.raises(InputError, match=r"other.stan, line 6"):
        load_stan(saved(text + "model { target += twice(b); }", "other.stan"), None, 1)
    saved("\n\nreal twice(real x) { return 2 * y; }", "parts/twice.stan")
    with pytest.raises(InputError, match=r"twice.stan, line 3"):
        load_stan(program, None, 1)


def test_without_the_extra_it_names_the_line_to_type(saved, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install '.\[stan\]'"):
        tui_mcmc.fit(saved(PLAIN, "m.stan"))
