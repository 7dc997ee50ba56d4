# gives [-9223372036854775808, -9223372036854775808, -3]
opscope: 1
family: onnx
opsets: {"": 21, ai.onnx.ml: 3}
constants: {x: {type: "float64[3]", data: [.nan, 1e300, -3.5]}}
nodes: [{out: y, op: Cast, in: [x], attrs: {to: 7}}]
outputs: [y]
