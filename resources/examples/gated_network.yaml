# Inner graphs inside inner graphs, one of them a loop.
opscope: 1
family: theano
producer: pytensor
inputs:
  xs: {type: "float32[50,32,16]", at: "resources/examples/models.py:32"}
  h0: {type: "float32[32,24]", at: "resources/examples/models.py:33"}
  U: {type: "float32[16,24]", shared: true, digest: c95dbfc51e2d690b, at: "resources/examples/models.py:15"}
  W: {type: "float32[24,24]", shared: true, digest: "502ee2e5a2fe342d", at: "resources/examples/models.py:15"}
  V: {type: "float32[24,4]", shared: true, digest: "63cd6b71e5dedcda", at: "resources/examples/models.py:15$0"}
constants:
  $c0: {type: "int64[]", data: 2}
  $c1: {type: "int64[]", data: 32}
  $c2: {type: "int64[]", data: 24}
  $c3: {type: scalar int64, data: 1}
  $c4: {type: "int64[]", data: 50, at: "resources/examples/models.py:35"}
  $c5: {type: scalar int64, data: 1}
nodes:
  - {out: $allocempty0, op: AllocEmpty, in: [$c0, $c1, $c2], type: "float32[2,32,24]", attrs: {dtype: float32}}
  - {out: $dimshuffle0, op: DimShuffle, in: [h0], type: "float32[1,32,24]", attrs: {new_order: [x, 0, 1]}, views: {0: 0}, at: "resources/examples/models.py:35"}
  - {out: $incsubtensor0, op: IncSubtensor, in: [$allocempty0, $dimshuffle0, $c3], type: "float32[2,32,24]", attrs: {idx_list: [":?"], inplace: true, set_instead_of_inc: true}, destroys: {0: 0}}
  - {out: $scan0, op: Scan, in: [$c4, xs, $incsubtensor0, U, W], type: "float32[?,?,?]", attrs: {as_while: false, mit_mot_in_slices: [], mit_mot_out_slices: [], mit_sot_in_slices: [], n_nit_sot: 0, n_non_seqs: 2, n_seqs: 1, n_untraced_sit_sot: 0, sit_sot_in_slices: [[-1]], truncate_gradient: -1}, loop: steps, destroys: {0: 2}, name: steps}
  - {out: $subtensor0, op: Subtensor, in: [$scan0, $c5], type: "float32[?,?]", attrs: {idx_list: ["?"]}, views: {0: 0}}
  - {out: $dot22_0, op: Dot22, in: [$subtensor0, V], type: "float32[?,4]", at: "resources/examples/models.py:36"}
outputs: [$dot22_0]
graphs:
  steps:
    inputs:
      $i0: "float32[32,16]"
      $i1: "float32[32,24]"
      $i2: "float32[16,24]"
      $i3: "float32[24,24]"
    constants:
      $c0: {type: "float32[1,1]", data: [1.0]}
    nodes:
      - {out: $dot22_0, op: Dot22, in: [$i0, $i2], type: "float32[32,24]", at: "resources/examples/models.py:35$0"}
      - {out: $dot22_1, op: Dot22, in: [$i1, $i3], type: "float32[32,24]", at: "resources/examples/models.py:35$0"}
      - {out: $add0, op: Elemwise, in: [$c0, $dot22_1], type: "float32[32,24]", attrs: {scalar_op: Add}, destroys: {0: 1}, at: "resources/examples/models.py:35$0"}
      - {out: $opfromgraph0, op: OpFromGraph, in: [$dot22_0, $add0], type: "float32[?,?]", call: gate, name: gate, at: "resources/examples/models.py:35$0"}
    outputs: [$opfromgraph0]
  gate:
    inputs:
      $i0: "float32[?,?]"
      $i1: "float32[?,?]"
    nodes:
      - {out: $sigmoid0, op: Elemwise, in: [$i0], type: "float32[?,?]", attrs: {scalar_op: Sigmoid}, at: "resources/examples/models.py:31"}
      - {out: $tanh0, op: Elemwise, in: [$i1], type: "float32[?,?]", attrs: {scalar_op: Tanh}, at: "resources/examples/models.py:31"}
      - {out: $mul0, op: Elemwise, in: [$sigmoid0, $tanh0], type: "float32[?,?]", attrs: {scalar_op: Mul}, at: "resources/examples/models.py:31"}
    outputs: [$mul0]
traces:
  "resources/examples/models.py:32": [[resources/examples/make_examples.py, 29, "<module>", "main()"], [resources/examples/make_examples.py, 23, main, "converted = subprocess.check_output([sys.argv[1], \"convert\", \"-\"], input=dumps(model(), 5))"], [resources/examples/models.py, 32, gated_network, "xs = pt.tensor(\"xs\", shape=(50, 32, 16), dtype=\"float32\")"]]
  "resources/examples/models.py:33": [[resources/examples/make_examples.py, 29, "<module>", "main()"], [resources/examples/make_examples.py, 23, main, "converted = subprocess.check_output([sys.argv[1], \"convert\", \"-\"], input=dumps(model(), 5))"], [resources/examples/models.py, 33, gated_network, "h0 = pt.tensor(\"h0\", shape=(32, 24), dtype=\"float32\")"]]
  "resources/examples/models.py:15": [[resources/examples/make_examples.py, 29, "<module>", "main()"], [resources/examples/make_examples.py, 23, main, "converted = subprocess.check_output([sys.argv[1], \"convert\", \"-\"], input=dumps(model(), 5))"], [resources/examples/models.py, 34, gated_network, "U, W = weights(\"U\", 16, 24), weights(\"W\", 24, 24)"], [resources/examples/models.py, 15, weights, "return pytensor.shared(rng.normal(0, 0.1, shape).astype(\"float32\"), name=name, shape=shape)"]]
  "resources/examples/models.py:15$0": [[resources/examples/make_examples.py, 29, "<module>", "main()"], [resources/examples/make_examples.py, 23, main, "converted = subprocess.check_output([sys.argv[1], \"convert\", \"-\"], input=dumps(model(), 5))"], [resources/examples/models.py, 36, gated_network, "return pytensor.function([xs, h0], hs[-1] @ weights(\"V\", 24, 4))"], [resources/examples/models.py, 15, weights, "return pytensor.shared(rng.normal(0, 0.1, shape).astype(\"float32\"), name=name, shape=shape)"]]
  "resources/examples/models.py:35": [[resources/examples/make_examples.py, 29, "<module>", "main()"], [resources/examples/make_examples.py, 23, main, "converted = subprocess.check_output([sys.argv[1], \"convert\", \"-\"], input=dumps(model(), 5))"], [resources/examples/models.py, 35, gated_network, "hs = pytensor.scan(lambda x, h: gate(x @ U, h @ W + 1), xs, h0, name=\"steps\", return_updates=False)"]]
  "resources/examples/models.py:36": [[resources/examples/make_examples.py, 29, "<module>", "main()"], [resources/examples/make_examples.py, 23, main, "converted = subprocess.check_output([sys.argv[1], \"convert\", \"-\"], input=dumps(model(), 5))"], [resources/examples/models.py, 36, gated_network, "return pytensor.function([xs, h0], hs[-1] @ weights(\"V\", 24, 4))"]]
  "resources/examples/models.py:35$0": [[resources/examples/make_examples.py, 29, "<module>", "main()"], [resources/examples/make_examples.py, 23, main, "converted = subprocess.check_output([sys.argv[1], \"convert\", \"-\"], input=dumps(model(), 5))"], [resources/examples/models.py, 35, gated_network, "hs = pytensor.scan(lambda x, h: gate(x @ U, h @ W + 1), xs, h0, name=\"steps\", return_updates=False)"], [site-packages/pytensor/scan/basic.py, 843, scan], [resources/examples/models.py, 35, "<lambda>", "hs = pytensor.scan(lambda x, h: gate(x @ U, h @ W + 1), xs, h0, name=\"steps\", return_updates=False)"]]
  "resources/examples/models.py:31": [[resources/examples/make_examples.py, 29, "<module>", "main()"], [resources/examples/make_examples.py, 23, main, "converted = subprocess.check_output([sys.argv[1], \"convert\", \"-\"], input=dumps(model(), 5))"], [resources/examples/models.py, 31, gated_network, "gate = OpFromGraph([a, b], [pt.sigmoid(a) * pt.tanh(b)], name=\"gate\")"]]
