opscope: 1
family: onnx
opsets: {"": 19}
inputs:
  x: "float32[1,1,4,4]"
constants:
  scales: {type: "float32[4]", data: [1.0, 1.0, 2.0, 2.0]}
nodes:
  - {out: large, op: Resize, in: [x, null, scales], type: "float32[1,1,8,8]"}
  - {out: y, op: Cast, in: [large], type: "float16[1,1,8,8]", attrs: {to: 1}}
outputs: [y]
