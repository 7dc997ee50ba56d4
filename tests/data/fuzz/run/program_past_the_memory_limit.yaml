# (Gather); --max-memory raises the limit
opscope: 1
family: onnx
opsets: {"": 21}
inputs: {x: "float32[1]"}
nodes: [{out: y, op: F, in: [x], call: g0}]
outputs: [y]
graphs:
  g0: {inputs: {a: "float32[?]"}, nodes: [{out: b, op: F, in: [a], call: g1}, {out: c, op: F, in: [b], call: g1}], outputs: [c]}
  g1: {inputs: {a: "float32[?]"}, nodes: [{out: b, op: F, in: [a], call: g2}, {out: c, op: F, in: [b], call: g2}], outputs: [c]}
  g2: {inputs: {a: "float32[?]"}, nodes: [{out: b, op: F, in: [a], call: g3}, {out: c, op: F, in: [b], call: g3}], outputs: [c]}
  g3: {inputs: {a: "float32[?]"}, nodes: [{out: b, op: F, in: [a], call: g4}, {out: c, op: F, in: [b], call: g4}], outputs: [c]}
  g4: {inputs: {a: "float32[?]"}, nodes: [{out: b, op: F, in: [a], call: g5}, {out: c, op: F, in: [b], call: g5}], outputs: [c]}
  g5: {inputs: {a: "float32[?]"}, nodes: [{out: b, op: F, in: [a], call: g6}, {out: c, op: F, in: [b], call: g6}], outputs: [c]}
  g6: {inputs: {a: "float32[?]"}, nodes: [{out: b, op: F, in: [a], call: g7}, {out: c, op: F, in: [b], call: g7}], outputs: [c]}
  g7:
    inputs: {a: "float32[?]"}
    constants: {i: {type: "int32[500000]", fill: 0}}
    nodes: [{out: b, op: Gather, in: [a, i]}]
    outputs: [b]
