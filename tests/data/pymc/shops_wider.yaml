opscope: 2
family: theano
producer: pytensor
arrays: shops_wider.npz
model:
  float: float64
  variables:
    spread: {role: free, distribution: HalfNormal, parameters: [[sigma, "1", "05a73bd76ffc4723"]], form: e6a0bc3575831b68, transform: log, input: spread_log__, at: "make_pymc_models.py:24"}
    level: {role: free, distribution: Normal, parameters: [[mu, "0", "4bbd15b4c9279c35"], [sigma, spread, "03817e3db8dcdaf7"]], form: ec7b31c0ba03cb75, parents: [spread], input: level, axes: [[shop, 4]], at: "make_pymc_models.py:25"}
    slope: {role: free, distribution: Normal, parameters: [[mu, "0", "4bbd15b4c9279c35"], [sigma, "10", "8c23c383c04d9e49"]], form: ec7b31c0ba03cb75, input: slope, at: "make_pymc_models.py:26"}
    price: {role: data, axes: [[sale, 24]], data_digest: "09429cc5b749f7b0", at: "make_pymc_models.py:27"}
    expected: {role: deterministic, parameters: [["", "level[array(24)] + slope * price", "1d23a5a91f48502e"]], parents: [level, slope, price], axes: [[sale, 24]], at: "make_pymc_models.py:28$0"}
    penalty: {role: potential, parameters: [["", "-slope ** 2", "96d307d387741f0d"]], parents: [slope], at: "make_pymc_models.py:29"}
    noise: {role: free, distribution: Exponential, parameters: [[lam, "2", bfe06fd0ccc94f62]], form: "75543cd024480142", transform: log, input: noise_log__, at: "make_pymc_models.py:30"}
    sold: {role: observed, distribution: Normal, parameters: [[mu, expected, d43e8fe98c1e27cd], [sigma, noise, "887d4e0d278e2ecd"]], form: ec7b31c0ba03cb75, parents: [expected, noise], axes: [[sale, 24]], data_digest: "3931772606470eb8", observations: {type: "float64[24]", digest: "100e56eddd1dd1c0"}, at: "make_pymc_models.py:30$0"}
inputs:
  spread_log__: {type: "float64[]", data: 0.25, at: "make_pymc_models.py:24"}
  level: {type: "float64[?]", shape: [4], data: [0.25, 0.25, 0.25, 0.25], at: "make_pymc_models.py:25"}
  slope: {type: "float64[]", data: 0.25, at: "make_pymc_models.py:26"}
  noise_log__: {type: "float64[]", data: -0.4431471805599453, at: "make_pymc_models.py:30"}
  price: {type: "float64[?]", shared: true, shape: [24], digest: "99d79116aa3463b9", at: "make_pymc_models.py:27"}
constants:
  $c0: {type: "float64[]", data: -0.5}
  $c1: {type: "float64[1]", data: [0.0]}
  $c2: {type: "float64[1]", data: [-0.5]}
  $c3: {type: "float64[1]", data: [-0.9189385332046727]}
  $c4: {type: "float64[1]", data: [-.inf]}
  $c5: {type: "float64[]", data: 0.1}
  $c6: {type: "int64[24]", digest: a0061e18055ee9b3}
  sold: {type: "float64[24]", digest: "100e56eddd1dd1c0", at: "make_pymc_models.py:30$0"}
  $c7: {type: "float64[]", data: -2.7541677982835004}
  $c8: {type: "float64[]", data: 2.0}
  $c9: {type: "float64[]", data: 1.0}
  $c10: {type: "float64[]", data: -0.010000000000000002}
  $c11: {type: "float64[]", data: -2.0}
  $c12: {type: "float64[]", data: -24.0}
nodes:
  - {out: $exp0, op: Elemwise, in: [spread_log__], type: "float64[]", attrs: {scalar_op: Exp}, scope: spread/density, at: "make_pymc_models.py:24"}
  - {out: $sqr0, op: Elemwise, in: [$exp0], type: "float64[]", attrs: {scalar_op: Sqr}, scope: spread/density, at: "make_pymc_models.py:24"}
  - {out: $mul0, op: Elemwise, in: [$c0, $sqr0], type: "float64[]", attrs: {scalar_op: Mul}, scope: spread/density, at: "make_pymc_models.py:24"}
  - {out: $dimshuffle0, op: DimShuffle, in: [$exp0], type: "float64[1]", attrs: {new_order: [x]}, views: {0: 0}, scope: level/density, at: "make_pymc_models.py:25"}
  - {out: $gt0, op: Elemwise, in: [$dimshuffle0, $c1], type: "bool[1]", attrs: {scalar_op: GT}, name: "sigma > 0", scope: level/density, at: "make_pymc_models.py:25"}
  - {out: $truediv0, op: Elemwise, in: [level, $dimshuffle0], type: "float64[?]", attrs: {scalar_op: TrueDiv}, scope: level/density, at: "make_pymc_models.py:25"}
  - {out: $sqr1, op: Elemwise, in: [$truediv0], type: "float64[?]", attrs: {scalar_op: Sqr}, scope: level/density, at: "make_pymc_models.py:25"}
  - {out: $mul1, op: Elemwise, in: [$c2, $sqr1], type: "float64[?]", attrs: {scalar_op: Mul}, scope: level/density, at: "make_pymc_models.py:25"}
  - {out: $add0, op: Elemwise, in: [$c3, $mul1], type: "float64[?]", attrs: {scalar_op: Add}, scope: level/density, at: "make_pymc_models.py:25"}
  - {out: $log0, op: Elemwise, in: [$dimshuffle0], type: "float64[1]", attrs: {scalar_op: Log}, scope: level/density, at: "make_pymc_models.py:25"}
  - {out: $sub0, op: Elemwise, in: [$add0, $log0], type: "float64[?]", attrs: {scalar_op: Sub}, scope: level/density, at: "make_pymc_models.py:25"}
  - {out: "sigma > 0", op: Elemwise, in: [$gt0, $sub0, $c4], type: "float64[?]", attrs: {scalar_op: Switch}, name: "sigma > 0", scope: level/density, at: "make_pymc_models.py:25"}
  - {out: $sum0, op: Sum, in: ["sigma > 0"], type: "float64[]", attrs: {acc_dtype: float64, dtype: float64, scalar_op: Add}, scope: level/density, at: "make_pymc_models.py:25"}
  - {out: $mul2, op: Elemwise, in: [$c5, slope], type: "float64[]", attrs: {scalar_op: Mul}, scope: slope/density, at: "make_pymc_models.py:26"}
  - {out: $sqr2, op: Elemwise, in: [$mul2], type: "float64[]", attrs: {scalar_op: Sqr}, scope: slope/density, at: "make_pymc_models.py:26"}
  - {out: $mul3, op: Elemwise, in: [$c0, $sqr2], type: "float64[]", attrs: {scalar_op: Mul}, scope: slope/density, at: "make_pymc_models.py:26"}
  - {out: $exp1, op: Elemwise, in: [noise_log__], type: "float64[]", attrs: {scalar_op: Exp}, scope: noise/density, at: "make_pymc_models.py:30"}
  - {out: $dimshuffle1, op: DimShuffle, in: [$exp1], type: "float64[1]", attrs: {new_order: [x]}, views: {0: 0}, shares: {sold/density: 0.941, expected/density: 0.0585}, at: "make_pymc_models.py:30$0"}
  - {out: $gt1, op: Elemwise, in: [$dimshuffle1, $c1], type: "bool[1]", attrs: {scalar_op: GT}, name: "sigma > 0", scope: sold/density, at: "make_pymc_models.py:30$0"}
  - {out: $advancedsubtensor0, op: AdvancedSubtensor, in: [level, $c6], type: "float64[24]", attrs: {idx_list: ["?"]}, scope: expected/density, at: "make_pymc_models.py:28"}
  - {out: $dimshuffle2, op: DimShuffle, in: [slope], type: "float64[1]", attrs: {new_order: [x]}, views: {0: 0}, scope: expected/density, at: "make_pymc_models.py:28"}
  - {out: $mul4, op: Elemwise, in: [$dimshuffle2, price], type: "float64[?]", attrs: {scalar_op: Mul}, scope: expected/density, at: "make_pymc_models.py:28"}
  - {out: $add1, op: Elemwise, in: [$advancedsubtensor0, $mul4], type: "float64[24]", attrs: {scalar_op: Add}, scope: expected/density, at: "make_pymc_models.py:28"}
  - {out: $sub1, op: Elemwise, in: [sold, $add1], type: "float64[24]", attrs: {scalar_op: Sub}, scope: sold/density, at: "make_pymc_models.py:30$0"}
  - {out: $truediv1, op: Elemwise, in: [$sub1, $dimshuffle1], type: "float64[24]", attrs: {scalar_op: TrueDiv}, scope: sold/density, at: "make_pymc_models.py:30$0"}
  - {out: $sqr3, op: Elemwise, in: [$truediv1], type: "float64[24]", attrs: {scalar_op: Sqr}, scope: sold/density, at: "make_pymc_models.py:30$0"}
  - {out: $mul5, op: Elemwise, in: [$c2, $sqr3], type: "float64[24]", attrs: {scalar_op: Mul}, scope: sold/density, at: "make_pymc_models.py:30$0"}
  - {out: $add2, op: Elemwise, in: [$c3, $mul5], type: "float64[24]", attrs: {scalar_op: Add}, scope: sold/density, at: "make_pymc_models.py:30$0"}
  - {out: $log1, op: Elemwise, in: [$dimshuffle1], type: "float64[1]", attrs: {scalar_op: Log}, scope: sold/density, at: "make_pymc_models.py:30$0"}
  - {out: $sub2, op: Elemwise, in: [$add2, $log1], type: "float64[24]", attrs: {scalar_op: Sub}, scope: sold/density, at: "make_pymc_models.py:30$0"}
  - {out: "sigma > 0$0", op: Elemwise, in: [$gt1, $sub2, $c4], type: "float64[24]", attrs: {scalar_op: Switch}, name: "sigma > 0", scope: sold/density, at: "make_pymc_models.py:30$0"}
  - {out: $sum1, op: Sum, in: ["sigma > 0$0"], type: "float64[]", attrs: {acc_dtype: float64, dtype: float64, scalar_op: Add}, scope: sold/density, at: "make_pymc_models.py:30$0"}
  - {out: $sqr4, op: Elemwise, in: [slope], type: "float64[]", attrs: {scalar_op: Sqr}, scope: penalty/density, at: "make_pymc_models.py:29"}
  - {out: $neg0, op: Elemwise, in: [$sqr4], type: "float64[]", attrs: {scalar_op: Neg}, scope: penalty/density, at: "make_pymc_models.py:29"}
  - {out: $add3, op: Elemwise, in: [$c7, $mul0, spread_log__, $sum0, $mul3, noise_log__, $sum1, $neg0], type: "float64[]", attrs: {scalar_op: Add}, shares: {level/density: 0.167, noise/density: 0.167, penalty/density: 0.167, slope/density: 0.167, sold/density: 0.167, spread/density: 0.167}, at: "make_pymc_models.py:25"}
  - {out: $mul6, op: Elemwise, in: [$c8, $exp1], type: "float64[]", attrs: {scalar_op: Mul}, scope: noise/density, at: "make_pymc_models.py:30"}
  - {out: logp, op: Elemwise, in: [$add3, $mul6], type: "float64[]", attrs: {scalar_op: Sub}, scope: noise/density, at: "make_pymc_models.py:30"}
  - {out: $add4, op: Elemwise, in: [spread_log__, spread_log__], type: "float64[]", attrs: {scalar_op: Add}, scope: spread/gradient, at: "make_pymc_models.py:24"}
  - {out: $exp2, op: Elemwise, in: [$add4], type: "float64[]", attrs: {scalar_op: Exp}, scope: spread/gradient, at: "make_pymc_models.py:24"}
  - {out: $neg1, op: Elemwise, in: [$exp2], type: "float64[]", attrs: {scalar_op: Neg}, scope: spread/gradient, at: "make_pymc_models.py:24"}
  - {out: $mul7, op: Elemwise, in: [$truediv0, level], type: "float64[?]", attrs: {scalar_op: Mul}, scope: level/gradient, at: "make_pymc_models.py:25"}
  - {out: $sum2, op: Sum, in: [$mul7], type: "float64[]", attrs: {acc_dtype: float64, dtype: float64, scalar_op: Add}, scope: level/gradient, at: "make_pymc_models.py:25"}
  - {out: $truediv2, op: Elemwise, in: [$sum2, $sqr0], type: "float64[]", attrs: {scalar_op: TrueDiv}, scope: level/gradient, at: "make_pymc_models.py:25"}
  - {out: $mul8, op: Elemwise, in: [$truediv2, $exp0], type: "float64[]", attrs: {scalar_op: Mul}, scope: spread/gradient, at: "make_pymc_models.py:24"}
  - {out: $shapei0, op: Shape_i, in: [level], type: "int64[]", attrs: {i: 0}, scope: level/gradient, at: "make_pymc_models.py:25"}
  - {out: $neg2, op: Elemwise, in: [$shapei0], type: "int64[]", attrs: {scalar_op: Neg}, scope: level/gradient, at: "make_pymc_models.py:25"}
  - {out: $cast0, op: Elemwise, in: [$neg2], type: "float64[]", attrs: {scalar_op: Cast}, scope: level/gradient, at: "make_pymc_models.py:25"}
  - {out: dlogp/dspread_log__, op: Elemwise, in: [$c9, $neg1, $mul8, $cast0], type: "float64[]", attrs: {scalar_op: Add}, scope: spread/gradient, at: "make_pymc_models.py:24"}
  - {out: $neg3, op: Elemwise, in: [$truediv0], type: "float64[?]", attrs: {scalar_op: Neg}, scope: level/gradient, at: "make_pymc_models.py:25"}
  - {out: $truediv3, op: Elemwise, in: [$neg3, $dimshuffle0], type: "float64[?]", attrs: {scalar_op: TrueDiv}, scope: level/gradient, at: "make_pymc_models.py:25"}
  - {out: $truediv4, op: Elemwise, in: [$truediv1, $dimshuffle1], type: "float64[24]", attrs: {scalar_op: TrueDiv}, scope: sold/gradient, at: "make_pymc_models.py:30$0"}
  - {out: dlogp/dlevel, op: AdvancedIncSubtensor, in: [$truediv3, $truediv4, $c6], type: "float64[?]", attrs: {idx_list: ["?"], ignore_duplicates: false, inplace: false, set_instead_of_inc: false}, scope: expected/gradient, at: "make_pymc_models.py:28"}
  - {out: $mul9, op: Elemwise, in: [$c10, slope], type: "float64[]", attrs: {scalar_op: Mul}, scope: slope/gradient, at: "make_pymc_models.py:26"}
  - {out: $mul10, op: Elemwise, in: [$truediv1, price], type: "float64[24]", attrs: {scalar_op: Mul}, scope: expected/gradient, at: "make_pymc_models.py:28"}
  - {out: $sum3, op: Sum, in: [$mul10], type: "float64[]", attrs: {acc_dtype: float64, dtype: float64, scalar_op: Add}, scope: expected/gradient, at: "make_pymc_models.py:28"}
  - {out: $neg4, op: Elemwise, in: [noise_log__], type: "float64[]", attrs: {scalar_op: Neg}, scope: expected/gradient, at: "make_pymc_models.py:28"}
  - {out: $exp3, op: Elemwise, in: [$neg4], type: "float64[]", attrs: {scalar_op: Exp}, scope: expected/gradient, at: "make_pymc_models.py:28"}
  - {out: $mul11, op: Elemwise, in: [$sum3, $exp3], type: "float64[]", attrs: {scalar_op: Mul}, scope: expected/gradient, at: "make_pymc_models.py:28"}
  - {out: $mul12, op: Elemwise, in: [$c11, slope], type: "float64[]", attrs: {scalar_op: Mul}, scope: penalty/gradient, at: "make_pymc_models.py:29"}
  - {out: dlogp/dslope, op: Elemwise, in: [$mul9, $mul11, $mul12], type: "float64[]", attrs: {scalar_op: Add}, scope: slope/gradient, at: "make_pymc_models.py:26"}
  - {out: $mul13, op: Elemwise, in: [$truediv1, $sub1], type: "float64[24]", attrs: {scalar_op: Mul}, scope: sold/gradient, at: "make_pymc_models.py:30$0"}
  - {out: $sum4, op: Sum, in: [$mul13], type: "float64[]", attrs: {acc_dtype: float64, dtype: float64, scalar_op: Add}, scope: sold/gradient, at: "make_pymc_models.py:30$0"}
  - {out: $sqr5, op: Elemwise, in: [$exp1], type: "float64[]", attrs: {scalar_op: Sqr}, scope: sold/gradient, at: "make_pymc_models.py:30$0"}
  - {out: $truediv5, op: Elemwise, in: [$sum4, $sqr5], type: "float64[]", attrs: {scalar_op: TrueDiv}, scope: sold/gradient, at: "make_pymc_models.py:30$0"}
  - {out: $mul14, op: Elemwise, in: [$truediv5, $exp1], type: "float64[]", attrs: {scalar_op: Mul}, scope: noise/gradient, at: "make_pymc_models.py:30"}
  - {out: $mul15, op: Elemwise, in: [$c11, $exp1], type: "float64[]", attrs: {scalar_op: Mul}, scope: noise/gradient, at: "make_pymc_models.py:30"}
  - {out: dlogp/dnoise_log__, op: Elemwise, in: [$c9, $mul14, $c12, $mul15], type: "float64[]", attrs: {scalar_op: Add}, scope: noise/gradient, at: "make_pymc_models.py:30"}
outputs: [logp, dlogp/dspread_log__, dlogp/dlevel, dlogp/dslope, dlogp/dnoise_log__]
traces:
  "make_pymc_models.py:24": [[make_pymc_models.py, 24, shops, "spread = pm.HalfNormal(\"spread\", 1)"], [site-packages/pymc/distributions/distribution.py, 559, __new__], [site-packages/pymc/distributions/continuous.py, 900, dist], [site-packages/pymc/distributions/distribution.py, 657, dist], [site-packages/pymc/distributions/distribution.py, 465, _call_rv_op]]
  "make_pymc_models.py:25": [[make_pymc_models.py, 25, shops, "level = pm.Normal(\"level\", 0, spread, dims=\"shop\")"], [site-packages/pymc/distributions/distribution.py, 559, __new__], [site-packages/pymc/distributions/continuous.py, 517, dist], [site-packages/pymc/distributions/distribution.py, 657, dist], [site-packages/pymc/distributions/distribution.py, 465, _call_rv_op]]
  "make_pymc_models.py:26": [[make_pymc_models.py, 26, shops, "slope = pm.Normal(\"slope\", 0, slope_sd)"], [site-packages/pymc/distributions/distribution.py, 559, __new__], [site-packages/pymc/distributions/continuous.py, 517, dist], [site-packages/pymc/distributions/distribution.py, 657, dist], [site-packages/pymc/distributions/distribution.py, 465, _call_rv_op]]
  "make_pymc_models.py:30": [[make_pymc_models.py, 30, shops, "pm.Normal(\"sold\", expected, pm.Exponential(\"noise\", 2), observed=SOLD, dims=\"sale\")"], [site-packages/pymc/distributions/distribution.py, 559, __new__], [site-packages/pymc/distributions/continuous.py, 1470, dist], [site-packages/pymc/distributions/distribution.py, 657, dist], [site-packages/pymc/distributions/distribution.py, 465, _call_rv_op]]
  "make_pymc_models.py:30$0": [[make_pymc_models.py, 30, shops, "pm.Normal(\"sold\", expected, pm.Exponential(\"noise\", 2), observed=SOLD, dims=\"sale\")"], [site-packages/pymc/distributions/distribution.py, 559, __new__], [site-packages/pymc/distributions/continuous.py, 517, dist], [site-packages/pymc/distributions/distribution.py, 657, dist], [site-packages/pymc/distributions/distribution.py, 465, _call_rv_op]]
  "make_pymc_models.py:28": [[make_pymc_models.py, 28, shops, "expected = pm.Deterministic(\"expected\", level[SHOP] + slope * price, dims=\"sale\")"]]
  "make_pymc_models.py:27": [[make_pymc_models.py, 27, shops, "price = pm.Data(\"price\", PRICE, dims=\"sale\")"], [site-packages/pymc/data.py, 341, Data]]
  "make_pymc_models.py:29": [[make_pymc_models.py, 29, shops, "pm.Potential(\"penalty\", -(slope**2))"]]
  "make_pymc_models.py:28$0": [[make_pymc_models.py, 28, shops, "expected = pm.Deterministic(\"expected\", level[SHOP] + slope * price, dims=\"sale\")"], [site-packages/pymc/model/core.py, 2577, Deterministic]]
