# gives [6.0, 6.0]
opscope: 1
constants: {cubes: {type: "float64[5]", data: [0, 1, 8, 27, 64]}}
nodes: [{out: y, op: DiffOp, in: [cubes], type: "float64[?]", attrs: {n: 3}}]
outputs: [y]
