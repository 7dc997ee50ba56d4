# The log-density of a hierarchical regression, and its gradient.
opscope: 1
family: theano
producer: pytensor
inputs:
  mu: {type: "float64[]", at: "resources/examples/models.py:43"}
  tau_log__: {type: "float64[]", at: "resources/examples/models.py:43$0"}
  intercept: {type: "float64[8]", at: "resources/examples/models.py:43"}
  slope: {type: "float64[]", at: "resources/examples/models.py:44"}
  sigma_log__: {type: "float64[]", at: "resources/examples/models.py:45"}
constants:
  $c0: {type: "int64[400]", digest: "3439b937efbd14a6", at: "resources/examples/models.py:44$0"}
  y: {type: "float64[400]", digest: d4918bb08779142b, at: "resources/examples/models.py:45$0"}
  $c1: {type: "float64[400]", digest: "0a6d5f6599ab2dd7", at: "resources/examples/models.py:44$1"}
nodes:
  - {out: [$composite0, $composite1], op: Elemwise, in: [tau_log__], type: ["bool[]", "float64[]"], attrs: {scalar_op: Composite}, scalar: $scalar0}  # exp(i0) > 0, exp(i0)
  - {out: $dimshuffle0, op: DimShuffle, in: [$composite1], type: "float64[1]", attrs: {new_order: [x]}, views: {0: 0}, at: "resources/examples/models.py:43$1"}
  - {out: $log0, op: Elemwise, in: [$dimshuffle0], type: "float64[1]", attrs: {scalar_op: Log}, at: "resources/examples/models.py:46"}
  - {out: $dimshuffle1, op: DimShuffle, in: [mu], type: "float64[1]", attrs: {new_order: [x]}, views: {0: 0}, at: "resources/examples/models.py:43$1"}
  - {out: [$composite2, $composite3, $composite4, $composite5], op: Elemwise, in: [$log0, $dimshuffle0, intercept, $dimshuffle1], type: ["float64[8]", "float64[8]", "float64[8]", "float64[8]"], attrs: {scalar_op: Composite}, scalar: $scalar1}  # -0.91894 + -0.5 * ((i2 - i3) / i1)² - i0, i2 - i3, -((i2 - i3) / i1) / i1, (i2 - i3) / i1 * (i2 - i…
  - {out: $scalarfromtensor0, op: ScalarFromTensor, in: [$composite0], type: scalar bool}
  - {out: intercept_logprob, op: CheckParameterValue, in: [$composite2, $scalarfromtensor0], type: "float64[8]", attrs: {can_be_replaced_by_ninf: true, exc_type: ParameterValueError, msg: "sigma > 0"}, views: {0: 0}, at: "site-packages/pytensor/raise_op.py:81"}
  - {out: $sum0, op: Sum, in: [intercept_logprob], type: "float64[]", attrs: {acc_dtype: float64, dtype: float64, scalar_op: Add}, at: "resources/examples/models.py:46$0"}
  - {out: [$composite6, $composite7], op: Elemwise, in: [sigma_log__], type: ["bool[]", "float64[]"], attrs: {scalar_op: Composite}, scalar: $scalar2}  # exp(i0) > 0, exp(i0)
  - {out: $dimshuffle2, op: DimShuffle, in: [$composite7], type: "float64[1]", attrs: {new_order: [x]}, views: {0: 0}, at: "resources/examples/models.py:45$1"}
  - {out: $log1, op: Elemwise, in: [$dimshuffle2], type: "float64[1]", attrs: {scalar_op: Log}, at: "resources/examples/models.py:46"}
  - {out: $advancedsubtensor1_0, op: AdvancedSubtensor1, in: [intercept, $c0], type: "float64[400]", at: "resources/examples/models.py:44$2"}
  - {out: $dimshuffle3, op: DimShuffle, in: [slope], type: "float64[1]", attrs: {new_order: [x]}, views: {0: 0}, at: "resources/examples/models.py:44$2"}
  - {out: [$composite8, $composite9, $composite10, $composite11], op: Elemwise, in: [$log1, $dimshuffle2, y, $advancedsubtensor1_0, $dimshuffle3, $c1], type: ["float64[400]", "float64[400]", "float64[400]", "float64[400]"], attrs: {scalar_op: Composite}, scalar: $scalar3, destroys: {0: 3}}  # -0.91894 + -0.5 * ((i2 - (i3 + i4 * i5)) / i1)² - i0, (i2 - (i3 + i4 * i5)) / i1 * (i2 - (i3 + i4 *…
  - {out: $scalarfromtensor1, op: ScalarFromTensor, in: [$composite6], type: scalar bool}
  - {out: y_logprob, op: CheckParameterValue, in: [$composite8, $scalarfromtensor1], type: "float64[400]", attrs: {can_be_replaced_by_ninf: true, exc_type: ParameterValueError, msg: "sigma > 0"}, views: {0: 0}, at: "site-packages/pytensor/raise_op.py:81"}
  - {out: $sum1, op: Sum, in: [y_logprob], type: "float64[]", attrs: {acc_dtype: float64, dtype: float64, scalar_op: Add}, at: "resources/examples/models.py:46$0"}
  - {out: $sum2, op: Sum, in: [$composite9], type: "float64[]", attrs: {acc_dtype: float64, dtype: float64, scalar_op: Add}}
  - {out: $sum3, op: Sum, in: [$composite5], type: "float64[]", attrs: {acc_dtype: float64, dtype: float64, scalar_op: Add}}
  - {out: [__logp, "(d__logp/dsigma_log__)", "(d__logp/dtau_log__)"], op: Elemwise, in: [tau_log__, $sum0, sigma_log__, $sum1, mu, slope, $composite7, $composite1, $sum2, $sum3], type: ["float64[]", "float64[]", "float64[]"], attrs: {scalar_op: Composite}, scalar: $scalar4, destroys: {0: 1, 1: 3, 2: 6}}  # -2.7542 + -0.5 * (0.4 * i4)² + switch(i7 >= 0.0, -i7, -inf) + i0 + i1 + -0.5 * i5² + switch(i6 >= 0…
  - {out: $sum4, op: Sum, in: [$composite3], type: "float64[]", attrs: {acc_dtype: float64, dtype: float64, scalar_op: Add}}
  - {out: "(d__logp/dmu)", op: Elemwise, in: [$composite1, $sum4, mu], type: "float64[]", attrs: {scalar_op: Composite}, scalar: $scalar5, destroys: {0: 0}}  # -0.16 * i2 + i1 / i0 / i0
  - {out: "(d__logp/dintercept)", op: AdvancedIncSubtensor1, in: [$composite4, $composite11, $c0], type: "float64[8]", attrs: {inplace: true, set_instead_of_inc: false}, destroys: {0: 0}, at: "resources/examples/models.py:47"}
  - {out: $sum5, op: Sum, in: [$composite10], type: "float64[]", attrs: {acc_dtype: float64, dtype: float64, scalar_op: Add}}
  - {out: "(d__logp/dslope)", op: Elemwise, in: [slope, $sum5, $composite7], type: "float64[]", attrs: {scalar_op: Composite}, scalar: $scalar6, destroys: {0: 1}}  # i1 / i2 - i0
outputs: [__logp, "(d__logp/dmu)", "(d__logp/dtau_log__)", "(d__logp/dintercept)", "(d__logp/dslope)", "(d__logp/dsigma_log__)"]
graphs:
  $scalar0: {inputs: {$i0: scalar float64}, constants: {$c0: {type: scalar int8, data: 0}}, nodes: [{out: $exp0, op: Exp, in: [$i0], type: scalar float64}, {out: $gt0, op: GT, in: [$exp0, $c0], type: scalar bool}], outputs: [$gt0, $exp0]}
  $scalar1:
    inputs:
      $i0: scalar float64
      $i1: scalar float64
      $i2: scalar float64
      $i3: scalar float64
    constants:
      $c0: {type: scalar float64, data: -0.5}
      $c1: {type: scalar float64, data: -0.9189385332046727}
    nodes:
      - {out: $sub0, op: Sub, in: [$i2, $i3], type: scalar float64}
      - {out: $truediv0, op: TrueDiv, in: [$sub0, $i1], type: scalar float64}
      - {out: $sqr0, op: Sqr, in: [$truediv0], type: scalar float64}
      - {out: $mul0, op: Mul, in: [$c0, $sqr0], type: scalar float64}
      - {out: $add0, op: Add, in: [$c1, $mul0], type: scalar float64}
      - {out: $sub1, op: Sub, in: [$add0, $i0], type: scalar float64}
      - {out: $neg0, op: Neg, in: [$truediv0], type: scalar float64}
      - {out: $truediv1, op: TrueDiv, in: [$neg0, $i1], type: scalar float64}
      - {out: $mul1, op: Mul, in: [$truediv0, $sub0], type: scalar float64}
    outputs: [$sub1, $sub0, $truediv1, $mul1]
  $scalar2: {inputs: {$i0: scalar float64}, constants: {$c0: {type: scalar int8, data: 0}}, nodes: [{out: $exp0, op: Exp, in: [$i0], type: scalar float64}, {out: $gt0, op: GT, in: [$exp0, $c0], type: scalar bool}], outputs: [$gt0, $exp0]}
  $scalar3:
    inputs:
      $i0: scalar float64
      $i1: scalar float64
      $i2: scalar float64
      $i3: scalar float64
      $i4: scalar float64
      $i5: scalar float64
    constants:
      $c0: {type: scalar float64, data: -0.5}
      $c1: {type: scalar float64, data: -0.9189385332046727}
    nodes:
      - {out: $mul0, op: Mul, in: [$i4, $i5], type: scalar float64}
      - {out: $add0, op: Add, in: [$i3, $mul0], type: scalar float64}
      - {out: $sub0, op: Sub, in: [$i2, $add0], type: scalar float64}
      - {out: $truediv0, op: TrueDiv, in: [$sub0, $i1], type: scalar float64}
      - {out: $sqr0, op: Sqr, in: [$truediv0], type: scalar float64}
      - {out: $mul1, op: Mul, in: [$c0, $sqr0], type: scalar float64}
      - {out: $add1, op: Add, in: [$c1, $mul1], type: scalar float64}
      - {out: $sub1, op: Sub, in: [$add1, $i0], type: scalar float64}
      - {out: $mul2, op: Mul, in: [$truediv0, $sub0], type: scalar float64}
      - {out: $mul3, op: Mul, in: [$truediv0, $i5], type: scalar float64}
      - {out: $truediv1, op: TrueDiv, in: [$truediv0, $i1], type: scalar float64}
    outputs: [$sub1, $mul2, $mul3, $truediv1]
  $scalar4:
    inputs:
      $i0: scalar float64
      $i1: scalar float64
      $i2: scalar float64
      $i3: scalar float64
      $i4: scalar float64
      $i5: scalar float64
      $i6: scalar float64
      $i7: scalar float64
      $i8: scalar float64
      $i9: scalar float64
    constants:
      $c0: {type: scalar float64, data: 0.4}
      $c1: {type: scalar float64, data: -0.5}
      $c2: {type: scalar float32, data: 0.0}
      $c3: {type: scalar float32, data: -.inf}
      $c4: {type: scalar float64, data: -0.22579135264472738}
      $c5: {type: scalar float64, data: -2.7541678264496285}
      $c6: {type: scalar float64, data: -399.0}
      $c7: {type: scalar float64, data: -7.0}
    nodes:
      - {out: $mul0, op: Mul, in: [$c0, $i4], type: scalar float64}
      - {out: $sqr0, op: Sqr, in: [$mul0], type: scalar float64}
      - {out: $mul1, op: Mul, in: [$c1, $sqr0], type: scalar float64}
      - {out: $ge0, op: GE, in: [$i7, $c2], type: scalar bool}
      - {out: $neg0, op: Neg, in: [$i7], type: scalar float64}
      - {out: $switch0, op: Switch, in: [$ge0, $neg0, $c3], type: scalar float64}
      - {out: $sqr1, op: Sqr, in: [$i5], type: scalar float64}
      - {out: $mul2, op: Mul, in: [$c1, $sqr1], type: scalar float64}
      - {out: $ge1, op: GE, in: [$i6, $c2], type: scalar bool}
      - {out: $sqr2, op: Sqr, in: [$i6], type: scalar float64}
      - {out: $mul3, op: Mul, in: [$c1, $sqr2], type: scalar float64}
      - {out: $add0, op: Add, in: [$c4, $mul3], type: scalar float64}
      - {out: $switch1, op: Switch, in: [$ge1, $add0, $c3], type: scalar float64}
      - {out: $add1, op: Add, in: [$c5, $mul1, $switch0, $i0, $i1, $mul2, $switch1, $i2, $i3], type: scalar float64}
      - {out: $add2, op: Add, in: [$i2, $i2], type: scalar float64}
      - {out: $exp0, op: Exp, in: [$add2], type: scalar float64}
      - {out: $neg1, op: Neg, in: [$exp0], type: scalar float64}
      - {out: $switch2, op: Switch, in: [$ge1, $neg1, $c2], type: scalar float64}
      - {out: $truediv0, op: TrueDiv, in: [$i8, $sqr2], type: scalar float64}
      - {out: $mul4, op: Mul, in: [$truediv0, $i6], type: scalar float64}
      - {out: $add3, op: Add, in: [$c6, $switch2, $mul4], type: scalar float64}
      - {out: $switch3, op: Switch, in: [$ge0, $neg0, $c2], type: scalar float64}
      - {out: $sqr3, op: Sqr, in: [$i7], type: scalar float64}
      - {out: $truediv1, op: TrueDiv, in: [$i9, $sqr3], type: scalar float64}
      - {out: $mul5, op: Mul, in: [$truediv1, $i7], type: scalar float64}
      - {out: $add4, op: Add, in: [$c7, $switch3, $mul5], type: scalar float64}
    outputs: [$add1, $add3, $add4]
  $scalar5: {inputs: {$i0: scalar float64, $i1: scalar float64, $i2: scalar float64}, constants: {$c0: {type: scalar float64, data: -0.16000000000000003}}, nodes: [{out: $mul0, op: Mul, in: [$c0, $i2], type: scalar float64}, {out: $truediv0, op: TrueDiv, in: [$i1, $i0], type: scalar float64}, {out: $truediv1, op: TrueDiv, in: [$truediv0, $i0], type: scalar float64}, {out: $add0, op: Add, in: [$mul0, $truediv1], type: scalar float64}], outputs: [$add0]}
  $scalar6: {inputs: {$i0: scalar float64, $i1: scalar float64, $i2: scalar float64}, nodes: [{out: $truediv0, op: TrueDiv, in: [$i1, $i2], type: scalar float64}, {out: $sub0, op: Sub, in: [$truediv0, $i0], type: scalar float64}], outputs: [$sub0]}
traces:
  "resources/examples/models.py:43": [[resources/examples/make_examples.py, 29, "<module>", "main()"], [resources/examples/make_examples.py, 23, main, "converted = subprocess.check_output([sys.argv[1], \"convert\", \"-\"], input=dumps(model(), 5))"], [resources/examples/models.py, 43, pymc_regression, "intercept = pm.Normal(\"intercept\", pm.Normal(\"mu\", 0, 2.5), pm.Exponential(\"tau\", 1), shape=8)"], [site-packages/pymc/distributions/distribution.py, 538, __new__], [site-packages/pymc/model/core.py, 1249, register_rv], [site-packages/pymc/model/core.py, 1432, create_value_var]]
  "resources/examples/models.py:43$0": [[resources/examples/make_examples.py, 29, "<module>", "main()"], [resources/examples/make_examples.py, 23, main, "converted = subprocess.check_output([sys.argv[1], \"convert\", \"-\"], input=dumps(model(), 5))"], [resources/examples/models.py, 43, pymc_regression, "intercept = pm.Normal(\"intercept\", pm.Normal(\"mu\", 0, 2.5), pm.Exponential(\"tau\", 1), shape=8)"], [site-packages/pymc/distributions/distribution.py, 538, __new__], [site-packages/pymc/model/core.py, 1249, register_rv], [site-packages/pymc/model/core.py, 1438, create_value_var]]
  "resources/examples/models.py:44": [[resources/examples/make_examples.py, 29, "<module>", "main()"], [resources/examples/make_examples.py, 23, main, "converted = subprocess.check_output([sys.argv[1], \"convert\", \"-\"], input=dumps(model(), 5))"], [resources/examples/models.py, 44, pymc_regression, "expected = intercept[group] + pm.Normal(\"slope\") * x"], [site-packages/pymc/distributions/distribution.py, 538, __new__], [site-packages/pymc/model/core.py, 1249, register_rv], [site-packages/pymc/model/core.py, 1432, create_value_var]]
  "resources/examples/models.py:45": [[resources/examples/make_examples.py, 29, "<module>", "main()"], [resources/examples/make_examples.py, 23, main, "converted = subprocess.check_output([sys.argv[1], \"convert\", \"-\"], input=dumps(model(), 5))"], [resources/examples/models.py, 45, pymc_regression, "pm.Normal(\"y\", expected, pm.HalfNormal(\"sigma\"), observed=rng.normal(size=400))"], [site-packages/pymc/distributions/distribution.py, 538, __new__], [site-packages/pymc/model/core.py, 1249, register_rv], [site-packages/pymc/model/core.py, 1438, create_value_var]]
  "resources/examples/models.py:44$0": [[resources/examples/make_examples.py, 29, "<module>", "main()"], [resources/examples/make_examples.py, 23, main, "converted = subprocess.check_output([sys.argv[1], \"convert\", \"-\"], input=dumps(model(), 5))"], [resources/examples/models.py, 44, pymc_regression, "expected = intercept[group] + pm.Normal(\"slope\") * x"], [site-packages/pytensor/tensor/variable.py, 516, __getitem__], [site-packages/pytensor/tensor/variable.py, 517, "<genexpr>"], [site-packages/pytensor/tensor/subtensor.py, 173, as_index_constant], [site-packages/pytensor/tensor/__init__.py, 50, as_tensor_variable], [lib/python3.11/functools.py, 909, wrapper]]
  "resources/examples/models.py:45$0": [[resources/examples/make_examples.py, 29, "<module>", "main()"], [resources/examples/make_examples.py, 23, main, "converted = subprocess.check_output([sys.argv[1], \"convert\", \"-\"], input=dumps(model(), 5))"], [resources/examples/models.py, 45, pymc_regression, "pm.Normal(\"y\", expected, pm.HalfNormal(\"sigma\"), observed=rng.normal(size=400))"], [site-packages/pymc/distributions/distribution.py, 538, __new__], [site-packages/pymc/model/core.py, 1268, register_rv], [site-packages/pymc/model/core.py, 1356, make_obs_var], [site-packages/pytensor/tensor/__init__.py, 50, as_tensor_variable], [lib/python3.11/functools.py, 909, wrapper]]
  "resources/examples/models.py:44$1": [[resources/examples/make_examples.py, 23, main, "converted = subprocess.check_output([sys.argv[1], \"convert\", \"-\"], input=dumps(model(), 5))"], [resources/examples/models.py, 44, pymc_regression, "expected = intercept[group] + pm.Normal(\"slope\") * x"], [site-packages/pytensor/tensor/variable.py, 136, __mul__], [site-packages/pytensor/graph/op.py, 294, __call__], [site-packages/pytensor/tensor/elemwise.py, 457, make_node], [site-packages/pytensor/tensor/elemwise.py, 457, "<listcomp>"], [site-packages/pytensor/tensor/__init__.py, 50, as_tensor_variable], [lib/python3.11/functools.py, 909, wrapper]]
  "resources/examples/models.py:43$1": [[resources/examples/make_examples.py, 29, "<module>", "main()"], [resources/examples/make_examples.py, 23, main, "converted = subprocess.check_output([sys.argv[1], \"convert\", \"-\"], input=dumps(model(), 5))"], [resources/examples/models.py, 43, pymc_regression, "intercept = pm.Normal(\"intercept\", pm.Normal(\"mu\", 0, 2.5), pm.Exponential(\"tau\", 1), shape=8)"], [site-packages/pymc/distributions/distribution.py, 536, __new__], [site-packages/pymc/distributions/continuous.py, 491, dist], [site-packages/pymc/distributions/distribution.py, 605, dist]]
  "resources/examples/models.py:46": [[resources/examples/make_examples.py, 23, main, "converted = subprocess.check_output([sys.argv[1], \"convert\", \"-\"], input=dumps(model(), 5))"], [resources/examples/models.py, 46, pymc_regression, "logp = model.logp()"], [site-packages/pymc/model/core.py, 713, logp], [site-packages/pymc/logprob/basic.py, 642, transformed_conditional_logp], [site-packages/pymc/logprob/basic.py, 572, conditional_logp], [lib/python3.11/functools.py, 909, wrapper], [site-packages/pymc/distributions/distribution.py, 151, logp], [site-packages/pymc/distributions/continuous.py, 500, logp]]
  "site-packages/pytensor/raise_op.py:81": [[site-packages/pymc/logprob/basic.py, 642, transformed_conditional_logp], [site-packages/pymc/logprob/basic.py, 572, conditional_logp], [lib/python3.11/functools.py, 909, wrapper], [site-packages/pymc/distributions/distribution.py, 151, logp], [site-packages/pymc/distributions/continuous.py, 501, logp], [site-packages/pymc/distributions/dist_math.py, 72, check_parameters], [site-packages/pytensor/graph/op.py, 294, __call__], [site-packages/pytensor/raise_op.py, 81, make_node]]
  "resources/examples/models.py:46$0": [[resources/examples/make_examples.py, 29, "<module>", "main()"], [resources/examples/make_examples.py, 23, main, "converted = subprocess.check_output([sys.argv[1], \"convert\", \"-\"], input=dumps(model(), 5))"], [resources/examples/models.py, 46, pymc_regression, "logp = model.logp()"], [site-packages/pymc/model/core.py, 733, logp], [site-packages/pymc/model/core.py, 734, "<genexpr>"]]
  "resources/examples/models.py:45$1": [[resources/examples/make_examples.py, 29, "<module>", "main()"], [resources/examples/make_examples.py, 23, main, "converted = subprocess.check_output([sys.argv[1], \"convert\", \"-\"], input=dumps(model(), 5))"], [resources/examples/models.py, 45, pymc_regression, "pm.Normal(\"y\", expected, pm.HalfNormal(\"sigma\"), observed=rng.normal(size=400))"], [site-packages/pymc/distributions/distribution.py, 536, __new__], [site-packages/pymc/distributions/continuous.py, 491, dist], [site-packages/pymc/distributions/distribution.py, 605, dist]]
  "resources/examples/models.py:44$2": [[resources/examples/make_examples.py, 29, "<module>", "main()"], [resources/examples/make_examples.py, 23, main, "converted = subprocess.check_output([sys.argv[1], \"convert\", \"-\"], input=dumps(model(), 5))"], [resources/examples/models.py, 44, pymc_regression, "expected = intercept[group] + pm.Normal(\"slope\") * x"]]
  "resources/examples/models.py:47": [[resources/examples/make_examples.py, 29, "<module>", "main()"], [resources/examples/make_examples.py, 23, main, "converted = subprocess.check_output([sys.argv[1], \"convert\", \"-\"], input=dumps(model(), 5))"], [resources/examples/models.py, 47, pymc_regression, "return pytensor.function(model.value_vars, [logp, *pytensor.grad(logp, model.value_vars)])"], [site-packages/pytensor/gradient.py, 747, grad], [site-packages/pytensor/gradient.py, 1541, _populate_grad_dict], [site-packages/pytensor/gradient.py, 1541, "<listcomp>"], [site-packages/pytensor/gradient.py, 1528, access_grad_cache], [site-packages/pytensor/gradient.py, 1528, "<lambda>"]]
