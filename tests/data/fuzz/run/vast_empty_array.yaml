# node 0 (ConstantOfShape) failed: an array of shape (1125899906842624, 0) is too large
opscope: 1
family: onnx
opsets: {"": 21, ai.onnx.ml: 3}
constants: {shape: {type: "int64[2]", data: [1125899906842624, 0]}}
nodes:
  - {out: x, op: ConstantOfShape, in: [shape]}
  - {out: y, op: Unique, in: [x], attrs: {axis: 0}}
outputs: [y]
