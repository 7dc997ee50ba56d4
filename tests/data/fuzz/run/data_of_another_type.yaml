# input i cannot be loaded: it is declared as int64, and holds int8
opscope: 1
family: onnx
opsets: {"": 21, ai.onnx.ml: 3}
inputs: {i: {type: "int64[1000]", dtype: int8, fill: 0}}
constants: {x: {type: "float32[2]", data: [1, 2]}}
nodes: [{out: y, op: Gather, in: [x, i]}]
outputs: [y]
