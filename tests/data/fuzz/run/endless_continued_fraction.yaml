# gives nan
opscope: 1
constants: {a: {type: float64, data: 1e30}, x: {type: float64, data: 0.5}}
nodes: [{out: y, op: Elemwise, in: [a, a, x], type: float64, attrs: {scalar_op: BetaInc}}]
outputs: [y]
