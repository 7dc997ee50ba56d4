# cancelled
opscope: 1
family: onnx
opsets: {"": 21, ai.onnx.ml: 3}
constants: {x: {type: "float32[1,1,1000000]", fill: 1}}
nodes: [{out: y, op: MaxPool, in: [x], attrs: {kernel_shape: [1000000], pads: [999999, 999999]}}]
outputs: [y]
