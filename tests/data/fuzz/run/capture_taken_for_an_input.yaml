# Sum (node 0): input 0 is missing
opscope: 1
family: onnx
opsets: {"": 21, ai.onnx.ml: 3}
constants: {x: {type: float32, data: 1}}
nodes: [{out: y, op: Sum, in: [x], bodies: [{branch: inner, name: unused, captures: 1}]}]
outputs: [y]
graphs:
  inner: {inputs: {a: float32}, outputs: [a]}
