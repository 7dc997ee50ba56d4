# 'i->ii' is not an equation
opscope: 1
family: onnx
opsets: {"": 21, ai.onnx.ml: 3}
constants: {x: {type: "float32[64]", fill: 1}}
nodes: [{out: y, op: Einsum, in: [x], attrs: {equation: "i->ii"}}]
outputs: [y]
