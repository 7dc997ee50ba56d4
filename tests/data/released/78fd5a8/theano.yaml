opscope: 1
family: theano
producer: pytensor
inputs:
  x: {type: "float32[512,64]", at: "resources/examples/models.py:20"}
  counts: {type: "int64[96]", at: "resources/examples/models.py:21"}
  W1: {type: "float32[64,96]", shared: true, digest: "5620524039b8fe17", at: "resources/examples/models.py:15"}
  b1: {type: "float32[96]", shared: true, digest: ab44bb3900ec8fb2, at: "resources/examples/models.py:15"}
  W2: {type: "float32[96,10]", shared: true, digest: "774984c64dbb0200", at: "resources/examples/models.py:15$0"}
nodes:
  - {out: $dimshuffle0, op: DimShuffle, in: [counts], type: "int64[1,96]", attrs: {new_order: [x, 0]}, views: {0: 0}, at: "resources/examples/models.py:23"}
  - {out: $dot22_0, op: Dot22, in: [x, W1], type: "float32[512,96]", at: "resources/examples/models.py:22"}
  - {out: $dimshuffle1, op: DimShuffle, in: [b1], type: "float32[1,96]", attrs: {new_order: [x, 0]}, views: {0: 0}, at: "resources/examples/models.py:22"}
  - {out: $composite0, op: Elemwise, in: [$dimshuffle0, $dot22_0, $dimshuffle1], type: "float64[512,96]", attrs: {scalar_op: Composite}, scalar: $scalar0}  # tanh(i1 + i2) * i0
  - {out: $dot0, op: Dot, in: [$composite0, W2], type: "float64[512,10]", at: "resources/examples/models.py:24"}
  - {out: $softmax0, op: Softmax, in: [$dot0], type: "float64[512,10]", attrs: {axis: 1}, at: "resources/examples/models.py:25"}
outputs: [$softmax0]
graphs:
  $scalar0: {inputs: {$i0: scalar int64, $i1: scalar float32, $i2: scalar float32}, nodes: [{out: $add0, op: Add, in: [$i1, $i2], type: scalar float32}, {out: $tanh0, op: Tanh, in: [$add0], type: scalar float32}, {out: $mul0, op: Mul, in: [$tanh0, $i0], type: scalar float64}], outputs: [$mul0]}
traces:
  "resources/examples/models.py:20": [[resources/examples/make_examples.py, 29, "<module>", "main()"], [resources/examples/make_examples.py, 23, main, "converted = subprocess.check_output([sys.argv[1], \"convert\", \"-\"], input=dumps(model(), 5))"], [resources/examples/models.py, 20, classifier, "x = pt.tensor(\"x\", shape=(512, 64), dtype=\"float32\")"]]
  "resources/examples/models.py:21": [[resources/examples/make_examples.py, 29, "<module>", "main()"], [resources/examples/make_examples.py, 23, main, "converted = subprocess.check_output([sys.argv[1], \"convert\", \"-\"], input=dumps(model(), 5))"], [resources/examples/models.py, 21, classifier, "counts = pt.tensor(\"counts\", shape=(96,), dtype=\"int64\")"]]
  "resources/examples/models.py:15": [[resources/examples/make_examples.py, 29, "<module>", "main()"], [resources/examples/make_examples.py, 23, main, "converted = subprocess.check_output([sys.argv[1], \"convert\", \"-\"], input=dumps(model(), 5))"], [resources/examples/models.py, 22, classifier, "hidden = pt.tanh(x @ weights(\"W1\", 64, 96) + weights(\"b1\", 96))"], [resources/examples/models.py, 15, weights, "return pytensor.shared(rng.normal(0, 0.1, shape).astype(\"float32\"), name=name, shape=shape)"]]
  "resources/examples/models.py:15$0": [[resources/examples/make_examples.py, 29, "<module>", "main()"], [resources/examples/make_examples.py, 23, main, "converted = subprocess.check_output([sys.argv[1], \"convert\", \"-\"], input=dumps(model(), 5))"], [resources/examples/models.py, 24, classifier, "scores = scaled @ weights(\"W2\", 96, 10)"], [resources/examples/models.py, 15, weights, "return pytensor.shared(rng.normal(0, 0.1, shape).astype(\"float32\"), name=name, shape=shape)"]]
  "resources/examples/models.py:23": [[resources/examples/make_examples.py, 29, "<module>", "main()"], [resources/examples/make_examples.py, 23, main, "converted = subprocess.check_output([sys.argv[1], \"convert\", \"-\"], input=dumps(model(), 5))"], [resources/examples/models.py, 23, classifier, "scaled = hidden * counts"]]
  "resources/examples/models.py:22": [[resources/examples/make_examples.py, 29, "<module>", "main()"], [resources/examples/make_examples.py, 23, main, "converted = subprocess.check_output([sys.argv[1], \"convert\", \"-\"], input=dumps(model(), 5))"], [resources/examples/models.py, 22, classifier, "hidden = pt.tanh(x @ weights(\"W1\", 64, 96) + weights(\"b1\", 96))"]]
  "resources/examples/models.py:24": [[resources/examples/make_examples.py, 29, "<module>", "main()"], [resources/examples/make_examples.py, 23, main, "converted = subprocess.check_output([sys.argv[1], \"convert\", \"-\"], input=dumps(model(), 5))"], [resources/examples/models.py, 24, classifier, "scores = scaled @ weights(\"W2\", 96, 10)"]]
  "resources/examples/models.py:25": [[resources/examples/make_examples.py, 29, "<module>", "main()"], [resources/examples/make_examples.py, 23, main, "converted = subprocess.check_output([sys.argv[1], \"convert\", \"-\"], input=dumps(model(), 5))"], [resources/examples/models.py, 25, classifier, "return pytensor.function([x, counts], pt.special.softmax(scores, axis=1))"]]
