# gives 1.0
opscope: 1
constants:
  one: {type: float64, data: 1}
  size: {type: int64, data: 1125899906842624}
nodes:
  - {out: all, op: BroadcastTo, in: [one, size], type: "float64[?]"}
  - {out: y, op: Assert, in: [one, all], type: float64}
outputs: [y]
