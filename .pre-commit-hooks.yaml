- id: opscope
  name: opscope check
  description: Refuse graphs with findings that the project's baseline does not accept. A YAML graph must be named *.graph.yaml. Needs opscope on the PATH.
  entry: opscope check --skip-data
  language: system
  files: '\.(onnx|pt2|pkl|pkl\.gz|graph\.yaml)$'
