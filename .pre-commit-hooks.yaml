- id: kubecompat
  name: kubecompat
  description: Say which Kubernetes objects an API server would refuse, and which fields it would drop
  language: rust
  entry: kubecompat check
  args: [.]
  files: (\.(ya?ml|json)|kubecompat\.toml)$
  # Only the directory says whether a file is a patch or a template, and where an object's CRD is.
  pass_filenames: false
