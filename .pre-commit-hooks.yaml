- id: opscope
  name: opscope check
  description: Refuse graphs with findings that the project's baseline does not accept. A YAML graph must be named *.graph.yaml. The first use builds opscope with pip, which takes some minutes.
  entry: opscope check --skip-data
  language: python
  files: &graphs '\.(onnx|pt2|pkl|pkl\.gz|graph\.yaml)$'

- id: opscope-installed
  name: opscope check
  description: The same, with the opscope that is on the PATH.
  entry: opscope check --skip-data
  language: system
  files: *graphs
