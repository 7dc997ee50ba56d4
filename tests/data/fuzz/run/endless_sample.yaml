# cancelled
opscope: 1
inputs: {rng: {type: rng, shared: true}}
constants:
  size: {type: "int64[1]", data: [1000]}
  many: {type: float64, data: 1e9}
nodes:
  - {out: [next, y], op: HyperGeometricRV, in: [rng, size, many, many, many], type: [rng, "int64[?]"], attrs: {signature: "->"}}
outputs: [y]
