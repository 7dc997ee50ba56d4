# (DiffOp); --max-memory raises the limit
opscope: 1
inputs: {x: "float64[2]"}
nodes: [{out: y, op: OpFromGraph, in: [x], call: g0}]
outputs: [y]
graphs:
  g0: {inputs: {a: "float64[?]"}, nodes: [{out: b, op: OpFromGraph, in: [a], call: g1}, {out: c, op: OpFromGraph, in: [b], call: g1}], outputs: [c]}
  g1: {inputs: {a: "float64[?]"}, nodes: [{out: b, op: OpFromGraph, in: [a], call: g2}, {out: c, op: OpFromGraph, in: [b], call: g2}], outputs: [c]}
  g2: {inputs: {a: "float64[?]"}, nodes: [{out: b, op: OpFromGraph, in: [a], call: g3}, {out: c, op: OpFromGraph, in: [b], call: g3}], outputs: [c]}
  g3: {inputs: {a: "float64[?]"}, nodes: [{out: b, op: OpFromGraph, in: [a], call: g4}, {out: c, op: OpFromGraph, in: [b], call: g4}], outputs: [c]}
  g4: {inputs: {a: "float64[?]"}, nodes: [{out: b, op: OpFromGraph, in: [a], call: g5}, {out: c, op: OpFromGraph, in: [b], call: g5}], outputs: [c]}
  g5: {inputs: {a: "float64[?]"}, nodes: [{out: b, op: OpFromGraph, in: [a], call: g6}, {out: c, op: OpFromGraph, in: [b], call: g6}], outputs: [c]}
  g6: {inputs: {a: "float64[?]"}, nodes: [{out: b, op: OpFromGraph, in: [a], call: g7}, {out: c, op: OpFromGraph, in: [b], call: g7}], outputs: [c]}
  g7: {inputs: {a: "float64[?]"}, nodes: [{out: b, op: OpFromGraph, in: [a], call: g8}, {out: c, op: OpFromGraph, in: [b], call: g8}], outputs: [c]}
  g8: {inputs: {a: "float64[?]"}, nodes: [{out: b, op: OpFromGraph, in: [a], call: g9}, {out: c, op: OpFromGraph, in: [b], call: g9}], outputs: [c]}
  g9: {inputs: {a: "float64[?]"}, nodes: [{out: b, op: OpFromGraph, in: [a], call: g10}, {out: c, op: OpFromGraph, in: [b], call: g10}], outputs: [c]}
  g10: {inputs: {a: "float64[?]"}, nodes: [{out: b, op: DiffOp, in: [a], type: "float64[?]", attrs: {n: 1000}}], outputs: [b]}
