# cancelled
opscope: 1
family: onnx
opsets: {"": 21, ai.onnx.ml: 3}
constants:
  x: {type: "float32[1]", data: [1]}
  zero: {type: int64, data: 0}
  shape: {type: "int64[2]", data: [1125899906842624, 1]}
nodes:
  - {out: i, op: Expand, in: [zero, shape]}
  - {out: y, op: ScatterND, in: [x, i, x]}
outputs: [y]
