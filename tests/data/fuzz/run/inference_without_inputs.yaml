# Det (node 0): input 0 is missing
opscope: 1
inputs: {x: "float64[2,2]"}
nodes: [{out: y, op: Det, in: [], type: float64}]
outputs: [y]
