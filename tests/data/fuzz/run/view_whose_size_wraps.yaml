# node 1 (STFT) failed: an array of shape (1, 4294967296, 4294967296, 1) is too large
opscope: 1
family: onnx
opsets: {"": 21, ai.onnx.ml: 3}
constants:
  one: {type: float32, data: 1}
  shape: {type: "int64[3]", data: [1, 8589934591, 1]}
  step: {type: int64, data: 1}
  length: {type: int64, data: 4294967296}
nodes:
  - {out: signal, op: Expand, in: [one, shape]}
  - {out: y, op: STFT, in: [signal, step, null, length]}
outputs: [y]
