opscope: 2
family: theano
producer: pytensor
arrays: shops_compiled.npz
model:
  float: float64
  variables:
    spread: {role: free, distribution: HalfNormal, parameters: [[sigma, "1", "05a73bd76ffc4723"]], form: e6a0bc3575831b68, transform: log, input: spread_log__, at: "make_pymc_models.py:24"}
    level: {role: free, distribution: Normal, parameters: [[mu, "0", "4bbd15b4c9279c35"], [sigma, spread, "03817e3db8dcdaf7"]], form: ec7b31c0ba03cb75, parents: [spread], input: level, axes: [[shop, 4]], at: "make_pymc_models.py:25"}
    slope: {role: free, distribution: Normal, parameters: [[mu, "0", "4bbd15b4c9279c35"], [sigma, "1", "05a73bd76ffc4723"]], form: ec7b31c0ba03cb75, input: slope, at: "make_pymc_models.py:26"}
    price: {role: data, axes: [[sale, 24]], data_digest: "09429cc5b749f7b0", at: "make_pymc_models.py:27"}
    expected: {role: deterministic, parameters: [["", "level[array(24)] + slope * price", "1d23a5a91f48502e"]], parents: [level, slope, price], axes: [[sale, 24]], at: "make_pymc_models.py:28$0"}
    penalty: {role: potential, parameters: [["", "-slope ** 2", "96d307d387741f0d"]], parents: [slope], at: "make_pymc_models.py:29"}
    noise: {role: free, distribution: Exponential, parameters: [[lam, "2", bfe06fd0ccc94f62]], form: "75543cd024480142", transform: log, input: noise_log__, at: "make_pymc_models.py:30"}
    sold: {role: observed, distribution: Normal, parameters: [[mu, expected, d43e8fe98c1e27cd], [sigma, noise, "887d4e0d278e2ecd"]], form: ec7b31c0ba03cb75, parents: [expected, noise], axes: [[sale, 24]], data_digest: "3931772606470eb8", observations: {type: "float64[24]", digest: "100e56eddd1dd1c0"}, at: "make_pymc_models.py:30$0"}
inputs:
  joined_inputs: {type: "float64[?]", shape: [7], data: [0.25, 0.25, 0.25, 0.25, 0.25, 0.25, -0.4431471805599453]}
  price: {type: "float64[?]", shared: true, shape: [24], digest: "99d79116aa3463b9", at: "make_pymc_models.py:27"}
constants:
  $c0: {type: scalar int64, data: 1}
  $c1: {type: scalar int64, data: 5}
  $c2: {type: "int64[]", data: 4}
  $c3: {type: scalar int64, data: 6}
  $c4: {type: scalar int64, data: 7}
  sold: {type: "float64[24]", digest: "100e56eddd1dd1c0", at: "make_pymc_models.py:30$0"}
  $c5: {type: "uint8[24]", digest: "5654f789f7edc4ee"}
nodes:
  - {out: $subtensor0, op: Subtensor, in: [joined_inputs, $c0], type: "float64[?]", attrs: {idx_list: [":?"]}, views: {0: 0}, scope: spread/density, at: "make_pymc_models.py:24"}
  - {out: $dimshuffle0, op: DimShuffle, in: [$subtensor0], type: "float64[]", attrs: {new_order: []}, views: {0: 0}, scope: spread/density, at: "make_pymc_models.py:24"}
  - {out: $scalarfromtensor0, op: ScalarFromTensor, in: [$dimshuffle0], type: scalar float64, scope: spread/density, at: "make_pymc_models.py:24"}
  - {out: $exp0, op: Exp, in: [$scalarfromtensor0], type: scalar float64, scope: spread/density, at: "make_pymc_models.py:24"}
  - {out: [$composite0, $composite1], op: Composite, in: [$exp0], type: [scalar float64, scalar bool], scalar: $scalar0, scope: level/density, at: "make_pymc_models.py:25"}
  - {out: $subtensor1, op: Subtensor, in: [joined_inputs, $c0, $c1], type: "float64[?]", attrs: {idx_list: ["?:?"]}, views: {0: 0}, scope: level/density, at: "make_pymc_models.py:25"}
  - {out: $specifyshape0, op: SpecifyShape, in: [$subtensor1, $c2], type: "float64[4]", views: {0: 0}, scope: level/density, at: "make_pymc_models.py:25"}
  - {out: [$fusedelemwise0, $fusedelemwise1, $fusedelemwise2], op: FusedElemwise, in: [$composite1, $composite0, $specifyshape0, $exp0], type: [scalar float64, "float64[4]", scalar float64], call: $call0, shares: {level/density: 0.636, level/gradient: 0.364}, at: "make_pymc_models.py:25"}
  - {out: $subtensor2, op: Subtensor, in: [joined_inputs, $c3, $c4], type: "float64[?]", attrs: {idx_list: ["?:?"]}, views: {0: 0}, scope: noise/density, at: "make_pymc_models.py:30"}
  - {out: $dimshuffle1, op: DimShuffle, in: [$subtensor2], type: "float64[]", attrs: {new_order: []}, views: {0: 0}, scope: noise/density, at: "make_pymc_models.py:30"}
  - {out: $scalarfromtensor1, op: ScalarFromTensor, in: [$dimshuffle1], type: scalar float64, scope: noise/density, at: "make_pymc_models.py:30"}
  - {out: $exp1, op: Exp, in: [$scalarfromtensor1], type: scalar float64, scope: noise/density, at: "make_pymc_models.py:30"}
  - {out: [$composite2, $composite3], op: Composite, in: [$exp1], type: [scalar float64, scalar bool], scalar: $scalar2, scope: sold/density, at: "make_pymc_models.py:30$0"}
  - {out: $subtensor3, op: Subtensor, in: [joined_inputs, $c1, $c3], type: "float64[?]", attrs: {idx_list: ["?:?"]}, views: {0: 0}, scope: slope/density, at: "make_pymc_models.py:26"}
  - {out: $dimshuffle2, op: DimShuffle, in: [$subtensor3], type: "float64[1]", attrs: {new_order: [x]}, views: {0: 0}, scope: slope/density, at: "make_pymc_models.py:26"}
  - {out: [$fusedelemwise3, $fusedelemwise4, $fusedelemwise5, $fusedelemwise6], op: FusedElemwise, in: [$composite3, $composite2, $exp1, sold, $specifyshape0, $dimshuffle2, price, $c5, $fusedelemwise1], type: [scalar float64, scalar float64, scalar float64, "float64[4]"], call: $call1, destroys: {3: 8}, shares: {expected/density: 0.358, sold/density: 0.235, sold/gradient: 0.226, expected/gradient: 0.181}, at: "make_pymc_models.py:28"}
  - {out: $dimshuffle3, op: DimShuffle, in: [$subtensor3], type: "float64[]", attrs: {new_order: []}, views: {0: 0}, scope: slope/density, at: "make_pymc_models.py:26"}
  - {out: $scalarfromtensor2, op: ScalarFromTensor, in: [$dimshuffle3], type: scalar float64, scope: slope/density, at: "make_pymc_models.py:26"}
  - {out: $composite4, op: Composite, in: [$scalarfromtensor0, $fusedelemwise0, $scalarfromtensor1, $fusedelemwise3, $exp0, $scalarfromtensor2, $exp1], type: scalar float64, scalar: $scalar4, shares: {noise/density: 0.271, slope/density: 0.271, spread/density: 0.271, penalty/density: 0.146, level/density: 0.0208, sold/density: 0.0208}, at: "make_pymc_models.py:30"}
  - {out: logp, op: TensorFromScalar, in: [$composite4], type: "float64[]", scope: level/density, at: "make_pymc_models.py:25"}
  - {out: $composite5, op: Composite, in: [$exp0, $fusedelemwise2], type: scalar float64, scalar: $scalar5, shares: {level/gradient: 0.699, spread/gradient: 0.255, noise/gradient: 0.0229, slope/gradient: 0.0229}, at: "make_pymc_models.py:25"}
  - {out: $dimshuffle4, op: DimShuffle, in: [$dimshuffle2], type: "float64[]", attrs: {new_order: []}, views: {0: 0}, scope: expected/gradient, at: "make_pymc_models.py:28"}
  - {out: $scalarfromtensor3, op: ScalarFromTensor, in: [$dimshuffle4], type: scalar float64, scope: expected/gradient, at: "make_pymc_models.py:28"}
  - {out: [$composite6, $composite7], op: Composite, in: [$fusedelemwise5, $exp1, $scalarfromtensor3, $fusedelemwise4], type: [scalar float64, scalar float64], scalar: $scalar6, shares: {sold/gradient: 0.375, expected/gradient: 0.333, slope/gradient: 0.167, noise/gradient: 0.125}, at: "make_pymc_models.py:30$0"}
  - {out: dlogp, op: ScalarizedJoin, in: [$composite5, $fusedelemwise6, $composite6, $composite7], type: "float64[7]", call: $call2, shares: {level/gradient: 0.25, noise/gradient: 0.25, slope/gradient: 0.25, spread/gradient: 0.25}, at: "make_pymc_models.py:25"}
outputs: [logp, dlogp]
graphs:
  $scalar0: {inputs: {$i0: scalar float64}, constants: {$c0: {type: scalar float64, data: 0.0}}, nodes: [{out: $log0, op: Log, in: [$i0], type: scalar float64, scope: level/density, at: "make_pymc_models.py:25"}, {out: $gt0, op: GT, in: [$i0, $c0], type: scalar bool, scope: level/density, at: "make_pymc_models.py:25"}], outputs: [$log0, $gt0]}
  $scalar1:
    inputs:
      $i0: scalar bool
      $i1: scalar float64
      $i2: scalar float64
      $i3: scalar float64
    constants:
      $c0: {type: scalar float64, data: -0.5}
      $c1: {type: scalar float64, data: -0.9189385332046727}
      $c2: {type: scalar float64, data: -.inf}
    nodes:
      - {out: $truediv0, op: TrueDiv, in: [$i2, $i3], type: scalar float64, scope: level/density, at: "make_pymc_models.py:25"}
      - {out: $sqr0, op: Sqr, in: [$truediv0], type: scalar float64, scope: level/density, at: "make_pymc_models.py:25"}
      - {out: $mul0, op: Mul, in: [$c0, $sqr0], type: scalar float64, scope: level/density, at: "make_pymc_models.py:25"}
      - {out: $add0, op: Add, in: [$c1, $mul0], type: scalar float64, scope: level/density, at: "make_pymc_models.py:25"}
      - {out: $sub0, op: Sub, in: [$add0, $i1], type: scalar float64, scope: level/density, at: "make_pymc_models.py:25"}
      - {out: $switch0, op: Switch, in: [$i0, $sub0, $c2], type: scalar float64, scope: level/density, at: "make_pymc_models.py:25"}
      - {out: $neg0, op: Neg, in: [$truediv0], type: scalar float64, scope: level/gradient, at: "make_pymc_models.py:25"}
      - {out: $truediv1, op: TrueDiv, in: [$neg0, $i3], type: scalar float64, scope: level/gradient, at: "make_pymc_models.py:25"}
      - {out: $mul1, op: Mul, in: [$truediv0, $i2], type: scalar float64, scope: level/gradient, at: "make_pymc_models.py:25"}
    outputs: [$switch0, $truediv1, $mul1]
  $call0:
    inputs:
      $i0: scalar bool
      $i1: scalar float64
      $i2: "float64[4]"
      $i3: scalar float64
    nodes:
      - {out: $tensorfromscalar0, op: TensorFromScalar, in: [$i0], type: "bool[]", scope: level/density, at: "make_pymc_models.py:25"}
      - {out: $dimshuffle0, op: DimShuffle, in: [$tensorfromscalar0], type: "bool[1]", attrs: {new_order: [x]}, views: {0: 0}, scope: level/density, at: "make_pymc_models.py:25"}
      - {out: $tensorfromscalar1, op: TensorFromScalar, in: [$i1], type: "float64[]", scope: level/density, at: "make_pymc_models.py:25"}
      - {out: $dimshuffle1, op: DimShuffle, in: [$tensorfromscalar1], type: "float64[1]", attrs: {new_order: [x]}, views: {0: 0}, scope: level/density, at: "make_pymc_models.py:25"}
      - {out: $tensorfromscalar2, op: TensorFromScalar, in: [$i3], type: "float64[]", scope: level/density, at: "make_pymc_models.py:25"}
      - {out: $dimshuffle2, op: DimShuffle, in: [$tensorfromscalar2], type: "float64[1]", attrs: {new_order: [x]}, views: {0: 0}, scope: level/density, at: "make_pymc_models.py:25"}
      - {out: [$composite0, $composite1, $composite2], op: Elemwise, in: [$dimshuffle0, $dimshuffle1, $i2, $dimshuffle2], type: ["float64[4]", "float64[4]", "float64[4]"], attrs: {scalar_op: Composite}, scalar: $scalar1, shares: {level/density: 0.565, level/gradient: 0.435}, at: "make_pymc_models.py:25"}
      - {out: $sum0, op: Sum, in: [$composite0], type: "float64[]", attrs: {acc_dtype: float64, dtype: float64, scalar_op: Add}, scope: level/density, at: "make_pymc_models.py:25"}
      - {out: $scalarfromtensor0, op: ScalarFromTensor, in: [$sum0], type: scalar float64, scope: level/density, at: "make_pymc_models.py:25"}
      - {out: $sum1, op: Sum, in: [$composite2], type: "float64[]", attrs: {acc_dtype: float64, dtype: float64, scalar_op: Add}, scope: level/gradient, at: "make_pymc_models.py:25"}
      - {out: $scalarfromtensor1, op: ScalarFromTensor, in: [$sum1], type: scalar float64, scope: level/gradient, at: "make_pymc_models.py:25"}
    outputs: [$scalarfromtensor0, $composite1, $scalarfromtensor1]
  $scalar2: {inputs: {$i0: scalar float64}, constants: {$c0: {type: scalar float64, data: 0.0}}, nodes: [{out: $log0, op: Log, in: [$i0], type: scalar float64, scope: sold/density, at: "make_pymc_models.py:30$0"}, {out: $gt0, op: GT, in: [$i0, $c0], type: scalar bool, scope: sold/density, at: "make_pymc_models.py:30$0"}], outputs: [$log0, $gt0]}
  $scalar3:
    inputs:
      $i0: scalar bool
      $i1: scalar float64
      $i2: scalar float64
      $i3: scalar float64
      $i4: scalar float64
      $i5: scalar float64
      $i6: scalar float64
    constants:
      $c0: {type: scalar float64, data: -0.5}
      $c1: {type: scalar float64, data: -0.9189385332046727}
      $c2: {type: scalar float64, data: -.inf}
    nodes:
      - {out: $mul0, op: Mul, in: [$i5, $i6], type: scalar float64, scope: expected/density, at: "make_pymc_models.py:28"}
      - {out: $add0, op: Add, in: [$i4, $mul0], type: scalar float64, scope: expected/density, at: "make_pymc_models.py:28"}
      - {out: $sub0, op: Sub, in: [$i3, $add0], type: scalar float64, scope: sold/density, at: "make_pymc_models.py:30$0"}
      - {out: $truediv0, op: TrueDiv, in: [$sub0, $i2], type: scalar float64, shares: {sold/density: 0.556, expected/density: 0.444}, at: "make_pymc_models.py:30$0"}
      - {out: $sqr0, op: Sqr, in: [$truediv0], type: scalar float64, shares: {sold/density: 0.556, expected/density: 0.444}, at: "make_pymc_models.py:30$0"}
      - {out: $mul1, op: Mul, in: [$c0, $sqr0], type: scalar float64, shares: {sold/density: 0.556, expected/density: 0.444}, at: "make_pymc_models.py:30$0"}
      - {out: $add1, op: Add, in: [$c1, $mul1], type: scalar float64, shares: {sold/density: 0.556, expected/density: 0.444}, at: "make_pymc_models.py:30$0"}
      - {out: $sub1, op: Sub, in: [$add1, $i1], type: scalar float64, shares: {sold/density: 0.556, expected/density: 0.444}, at: "make_pymc_models.py:30$0"}
      - {out: $switch0, op: Switch, in: [$i0, $sub1, $c2], type: scalar float64, shares: {sold/density: 0.556, expected/density: 0.444}, at: "make_pymc_models.py:30$0"}
      - {out: $mul2, op: Mul, in: [$truediv0, $sub0], type: scalar float64, shares: {sold/gradient: 0.556, expected/gradient: 0.444}, at: "make_pymc_models.py:30$0"}
      - {out: $mul3, op: Mul, in: [$truediv0, $i6], type: scalar float64, shares: {sold/gradient: 0.556, expected/gradient: 0.444}, at: "make_pymc_models.py:30$0"}
      - {out: $truediv1, op: TrueDiv, in: [$truediv0, $i2], type: scalar float64, shares: {sold/gradient: 0.556, expected/gradient: 0.444}, at: "make_pymc_models.py:30$0"}
    outputs: [$switch0, $mul2, $mul3, $truediv1]
  $call1:
    inputs:
      $i0: scalar bool
      $i1: scalar float64
      $i2: scalar float64
      $i3: "float64[24]"
      $i4: "float64[4]"
      $i5: "float64[1]"
      $i6: "float64[?]"
      $i7: "uint8[24]"
      $i8: "float64[4]"
    nodes:
      - {out: $tensorfromscalar0, op: TensorFromScalar, in: [$i0], type: "bool[]", shares: {sold/density: 0.556, expected/density: 0.444}, at: "make_pymc_models.py:30$0"}
      - {out: $dimshuffle0, op: DimShuffle, in: [$tensorfromscalar0], type: "bool[1]", attrs: {new_order: [x]}, views: {0: 0}, shares: {sold/density: 0.556, expected/density: 0.444}, at: "make_pymc_models.py:30$0"}
      - {out: $tensorfromscalar1, op: TensorFromScalar, in: [$i1], type: "float64[]", shares: {sold/density: 0.556, expected/density: 0.444}, at: "make_pymc_models.py:30$0"}
      - {out: $dimshuffle1, op: DimShuffle, in: [$tensorfromscalar1], type: "float64[1]", attrs: {new_order: [x]}, views: {0: 0}, shares: {sold/density: 0.556, expected/density: 0.444}, at: "make_pymc_models.py:30$0"}
      - {out: $tensorfromscalar2, op: TensorFromScalar, in: [$i2], type: "float64[]", shares: {sold/density: 0.556, expected/density: 0.444}, at: "make_pymc_models.py:30$0"}
      - {out: $dimshuffle2, op: DimShuffle, in: [$tensorfromscalar2], type: "float64[1]", attrs: {new_order: [x]}, views: {0: 0}, shares: {sold/density: 0.556, expected/density: 0.444}, at: "make_pymc_models.py:30$0"}
      - {out: $advancedsubtensor0, op: AdvancedSubtensor, in: [$i4, $i7], type: "float64[24]", attrs: {idx_list: ["?"]}, scope: expected/density, at: "make_pymc_models.py:28"}
      - {out: [$composite0, $composite1, $composite2, $composite3], op: Elemwise, in: [$dimshuffle0, $dimshuffle1, $dimshuffle2, $i3, $advancedsubtensor0, $i5, $i6], type: ["float64[24]", "float64[24]", "float64[24]", "float64[24]"], attrs: {scalar_op: Composite}, scalar: $scalar3, shares: {sold/density: 0.316, expected/density: 0.299, sold/gradient: 0.214, expected/gradient: 0.171}, at: "make_pymc_models.py:30$0"}
      - {out: $sum0, op: Sum, in: [$composite0], type: "float64[]", attrs: {acc_dtype: float64, dtype: float64, scalar_op: Add}, shares: {sold/density: 0.556, expected/density: 0.444}, at: "make_pymc_models.py:30$0"}
      - {out: $scalarfromtensor0, op: ScalarFromTensor, in: [$sum0], type: scalar float64, shares: {sold/density: 0.556, expected/density: 0.444}, at: "make_pymc_models.py:30$0"}
      - {out: $sum1, op: Sum, in: [$composite1], type: "float64[]", attrs: {acc_dtype: float64, dtype: float64, scalar_op: Add}, shares: {sold/gradient: 0.556, expected/gradient: 0.444}, at: "make_pymc_models.py:30$0"}
      - {out: $scalarfromtensor1, op: ScalarFromTensor, in: [$sum1], type: scalar float64, shares: {sold/gradient: 0.556, expected/gradient: 0.444}, at: "make_pymc_models.py:30$0"}
      - {out: $sum2, op: Sum, in: [$composite2], type: "float64[]", attrs: {acc_dtype: float64, dtype: float64, scalar_op: Add}, shares: {sold/gradient: 0.556, expected/gradient: 0.444}, at: "make_pymc_models.py:30$0"}
      - {out: $scalarfromtensor2, op: ScalarFromTensor, in: [$sum2], type: scalar float64, shares: {sold/gradient: 0.556, expected/gradient: 0.444}, at: "make_pymc_models.py:30$0"}
      - {out: $advancedincsubtensor0, op: AdvancedIncSubtensor, in: [$i8, $composite3, $i7], type: "float64[4]", attrs: {idx_list: ["?"], ignore_duplicates: false, inplace: true, set_instead_of_inc: false}, destroys: {0: 0}, shares: {sold/gradient: 0.556, expected/gradient: 0.444}, at: "make_pymc_models.py:30$0"}
    outputs: [$scalarfromtensor0, $scalarfromtensor1, $scalarfromtensor2, $advancedincsubtensor0]
  $scalar4:
    inputs:
      $i0: scalar float64
      $i1: scalar float64
      $i2: scalar float64
      $i3: scalar float64
      $i4: scalar float64
      $i5: scalar float64
      $i6: scalar float64
    constants:
      $c0: {type: scalar float64, data: -0.5}
      $c1: {type: scalar float64, data: -0.45158270528945477}
      $c2: {type: scalar float64, data: 2.0}
    nodes:
      - {out: $sqr0, op: Sqr, in: [$i4], type: scalar float64, shares: {noise/density: 0.271, slope/density: 0.271, spread/density: 0.271, penalty/density: 0.146, level/density: 0.0208, sold/density: 0.0208}, at: "make_pymc_models.py:30"}
      - {out: $mul0, op: Mul, in: [$c0, $sqr0], type: scalar float64, shares: {noise/density: 0.271, slope/density: 0.271, spread/density: 0.271, penalty/density: 0.146, level/density: 0.0208, sold/density: 0.0208}, at: "make_pymc_models.py:30"}
      - {out: $sqr1, op: Sqr, in: [$i5], type: scalar float64, shares: {noise/density: 0.271, slope/density: 0.271, spread/density: 0.271, penalty/density: 0.146, level/density: 0.0208, sold/density: 0.0208}, at: "make_pymc_models.py:30"}
      - {out: $mul1, op: Mul, in: [$c0, $sqr1], type: scalar float64, shares: {noise/density: 0.271, slope/density: 0.271, spread/density: 0.271, penalty/density: 0.146, level/density: 0.0208, sold/density: 0.0208}, at: "make_pymc_models.py:30"}
      - {out: $neg0, op: Neg, in: [$sqr1], type: scalar float64, shares: {noise/density: 0.271, slope/density: 0.271, spread/density: 0.271, penalty/density: 0.146, level/density: 0.0208, sold/density: 0.0208}, at: "make_pymc_models.py:30"}
      - {out: $add0, op: Add, in: [$c1, $mul0, $i0, $i1, $mul1, $i2, $i3, $neg0], type: scalar float64, shares: {noise/density: 0.271, slope/density: 0.271, spread/density: 0.271, penalty/density: 0.146, level/density: 0.0208, sold/density: 0.0208}, at: "make_pymc_models.py:30"}
      - {out: $mul2, op: Mul, in: [$c2, $i6], type: scalar float64, shares: {noise/density: 0.271, slope/density: 0.271, spread/density: 0.271, penalty/density: 0.146, level/density: 0.0208, sold/density: 0.0208}, at: "make_pymc_models.py:30"}
      - {out: $sub0, op: Sub, in: [$add0, $mul2], type: scalar float64, shares: {noise/density: 0.271, slope/density: 0.271, spread/density: 0.271, penalty/density: 0.146, level/density: 0.0208, sold/density: 0.0208}, at: "make_pymc_models.py:30"}
    outputs: [$sub0]
  $scalar5:
    inputs:
      $i0: scalar float64
      $i1: scalar float64
    constants:
      $c0: {type: scalar float64, data: -1.0}
      $c1: {type: scalar float64, data: -3.0}
    nodes:
      - {out: $mul0, op: Mul, in: [$c0, $i0, $i0], type: scalar float64, shares: {level/gradient: 0.75, spread/gradient: 0.25}, at: "make_pymc_models.py:25"}
      - {out: $sqr0, op: Sqr, in: [$i0], type: scalar float64, shares: {noise/gradient: 0.271, slope/gradient: 0.271, spread/gradient: 0.271, penalty/gradient: 0.146, level/gradient: 0.0208, sold/gradient: 0.0208}, at: "make_pymc_models.py:30"}
      - {out: $truediv0, op: TrueDiv, in: [$i1, $sqr0], type: scalar float64, shares: {level/gradient: 0.75, spread/gradient: 0.25}, at: "make_pymc_models.py:25"}
      - {out: $mul1, op: Mul, in: [$truediv0, $i0], type: scalar float64, shares: {level/gradient: 0.75, spread/gradient: 0.25}, at: "make_pymc_models.py:25"}
      - {out: $add0, op: Add, in: [$c1, $mul0, $mul1], type: scalar float64, shares: {level/gradient: 0.75, spread/gradient: 0.25}, at: "make_pymc_models.py:25"}
    outputs: [$add0]
  $scalar6:
    inputs:
      $i0: scalar float64
      $i1: scalar float64
      $i2: scalar float64
      $i3: scalar float64
    constants:
      $c0: {type: scalar float64, data: -0.5}
      $c1: {type: scalar float64, data: 2.0}
      $c2: {type: scalar float64, data: -2.0}
      $c3: {type: scalar float64, data: -23.0}
    nodes:
      - {out: $mul0, op: Mul, in: [$c0, $i2], type: scalar float64, shares: {sold/gradient: 0.375, expected/gradient: 0.333, slope/gradient: 0.167, noise/gradient: 0.125}, at: "make_pymc_models.py:30$0"}
      - {out: $sub0, op: Sub, in: [$mul0, $i2], type: scalar float64, shares: {sold/gradient: 0.375, expected/gradient: 0.333, slope/gradient: 0.167, noise/gradient: 0.125}, at: "make_pymc_models.py:30$0"}
      - {out: $mul1, op: Mul, in: [$c1, $sub0], type: scalar float64, shares: {sold/gradient: 0.375, expected/gradient: 0.333, slope/gradient: 0.167, noise/gradient: 0.125}, at: "make_pymc_models.py:30$0"}
      - {out: $truediv0, op: TrueDiv, in: [$i0, $i1], type: scalar float64, shares: {sold/gradient: 0.375, expected/gradient: 0.333, slope/gradient: 0.167, noise/gradient: 0.125}, at: "make_pymc_models.py:30$0"}
      - {out: $add0, op: Add, in: [$mul1, $truediv0], type: scalar float64, shares: {sold/gradient: 0.375, expected/gradient: 0.333, slope/gradient: 0.167, noise/gradient: 0.125}, at: "make_pymc_models.py:30$0"}
      - {out: $sqr0, op: Sqr, in: [$i1], type: scalar float64, shares: {sold/gradient: 0.375, expected/gradient: 0.333, slope/gradient: 0.167, noise/gradient: 0.125}, at: "make_pymc_models.py:30$0"}
      - {out: $truediv1, op: TrueDiv, in: [$i3, $sqr0], type: scalar float64, shares: {sold/gradient: 0.375, expected/gradient: 0.333, slope/gradient: 0.167, noise/gradient: 0.125}, at: "make_pymc_models.py:30$0"}
      - {out: $mul2, op: Mul, in: [$truediv1, $i1], type: scalar float64, shares: {sold/gradient: 0.375, expected/gradient: 0.333, slope/gradient: 0.167, noise/gradient: 0.125}, at: "make_pymc_models.py:30$0"}
      - {out: $mul3, op: Mul, in: [$c2, $i1], type: scalar float64, shares: {sold/gradient: 0.375, expected/gradient: 0.333, slope/gradient: 0.167, noise/gradient: 0.125}, at: "make_pymc_models.py:30$0"}
      - {out: $add1, op: Add, in: [$c3, $mul2, $mul3], type: scalar float64, shares: {sold/gradient: 0.375, expected/gradient: 0.333, slope/gradient: 0.167, noise/gradient: 0.125}, at: "make_pymc_models.py:30$0"}
    outputs: [$add0, $add1]
  $call2:
    inputs:
      $i0: scalar float64
      $i1: "float64[4]"
      $i2: scalar float64
      $i3: scalar float64
    nodes:
      - {out: $tensorfromscalar0, op: TensorFromScalar, in: [$i0], type: "float64[]"}
      - {out: $dimshuffle0, op: DimShuffle, in: [$tensorfromscalar0], type: "float64[1]", attrs: {new_order: [x]}, views: {0: 0}}
      - {out: $tensorfromscalar1, op: TensorFromScalar, in: [$i2], type: "float64[]"}
      - {out: $dimshuffle1, op: DimShuffle, in: [$tensorfromscalar1], type: "float64[1]", attrs: {new_order: [x]}, views: {0: 0}}
      - {out: $tensorfromscalar2, op: TensorFromScalar, in: [$i3], type: "float64[]"}
      - {out: $dimshuffle2, op: DimShuffle, in: [$tensorfromscalar2], type: "float64[1]", attrs: {new_order: [x]}, views: {0: 0}}
      - {out: $join0, op: Join, in: [$dimshuffle0, $i1, $dimshuffle1, $dimshuffle2], type: "float64[7]", attrs: {axis: 0}}
    outputs: [$join0]
traces:
  "make_pymc_models.py:24": [[make_pymc_models.py, 24, shops, "spread = pm.HalfNormal(\"spread\", 1)"], [site-packages/pymc/distributions/distribution.py, 559, __new__], [site-packages/pymc/distributions/continuous.py, 900, dist], [site-packages/pymc/distributions/distribution.py, 657, dist], [site-packages/pymc/distributions/distribution.py, 465, _call_rv_op]]
  "make_pymc_models.py:25": [[make_pymc_models.py, 25, shops, "level = pm.Normal(\"level\", 0, spread, dims=\"shop\")"], [site-packages/pymc/distributions/distribution.py, 559, __new__], [site-packages/pymc/distributions/continuous.py, 517, dist], [site-packages/pymc/distributions/distribution.py, 657, dist], [site-packages/pymc/distributions/distribution.py, 465, _call_rv_op]]
  "make_pymc_models.py:30": [[make_pymc_models.py, 30, shops, "pm.Normal(\"sold\", expected, pm.Exponential(\"noise\", 2), observed=SOLD, dims=\"sale\")"], [site-packages/pymc/distributions/distribution.py, 559, __new__], [site-packages/pymc/distributions/continuous.py, 1470, dist], [site-packages/pymc/distributions/distribution.py, 657, dist], [site-packages/pymc/distributions/distribution.py, 465, _call_rv_op]]
  "make_pymc_models.py:30$0": [[make_pymc_models.py, 30, shops, "pm.Normal(\"sold\", expected, pm.Exponential(\"noise\", 2), observed=SOLD, dims=\"sale\")"], [site-packages/pymc/distributions/distribution.py, 559, __new__], [site-packages/pymc/distributions/continuous.py, 517, dist], [site-packages/pymc/distributions/distribution.py, 657, dist], [site-packages/pymc/distributions/distribution.py, 465, _call_rv_op]]
  "make_pymc_models.py:26": [[make_pymc_models.py, 26, shops, "slope = pm.Normal(\"slope\", 0, slope_sd)"], [site-packages/pymc/distributions/distribution.py, 559, __new__], [site-packages/pymc/distributions/continuous.py, 517, dist], [site-packages/pymc/distributions/distribution.py, 657, dist], [site-packages/pymc/distributions/distribution.py, 465, _call_rv_op]]
  "make_pymc_models.py:27": [[make_pymc_models.py, 27, shops, "price = pm.Data(\"price\", PRICE, dims=\"sale\")"], [site-packages/pymc/data.py, 341, Data]]
  "make_pymc_models.py:28": [[make_pymc_models.py, 28, shops, "expected = pm.Deterministic(\"expected\", level[SHOP] + slope * price, dims=\"sale\")"]]
  "make_pymc_models.py:28$0": [[make_pymc_models.py, 28, shops, "expected = pm.Deterministic(\"expected\", level[SHOP] + slope * price, dims=\"sale\")"], [site-packages/pymc/model/core.py, 2577, Deterministic]]
  "make_pymc_models.py:29": [[make_pymc_models.py, 29, shops, "pm.Potential(\"penalty\", -(slope**2))"]]
