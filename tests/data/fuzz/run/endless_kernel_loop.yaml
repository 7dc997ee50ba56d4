# cancelled
opscope: 1
family: onnx
opsets: {"": 21, ai.onnx.ml: 3}
constants:
  x: {type: "float64[1,1,1]", data: [1]}
  prime: {type: int64, data: 199999}
nodes: [{out: y, op: DFT, in: [x, prime]}]
outputs: [y]
