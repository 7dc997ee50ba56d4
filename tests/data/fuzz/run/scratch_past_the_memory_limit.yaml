# node 2 (SequenceLength) failed: it needs
opscope: 1
family: onnx
opsets: {"": 21, ai.onnx.ml: 3}
constants:
  one: {type: float32, data: 1}
  shape: {type: "int64[1]", data: [1099511627776]}
nodes:
  - {out: x, op: Expand, in: [one, shape]}
  - {out: pieces, op: SplitToSequence, in: [x]}
  - {out: y, op: SequenceLength, in: [pieces]}
outputs: [y]
