# output 2 of the graph cannot be kept: it needs
opscope: 1
family: onnx
opsets: {"": 21, ai.onnx.ml: 3}
constants: {shape: {type: "int64[1]", data: [1500000]}}
nodes: [{out: x, op: ConstantOfShape, in: [shape]}]
outputs: [x, x, x]
