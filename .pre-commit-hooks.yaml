# Both hooks look at the whole project, since a contract depends on models and on other contracts.
- id: accord-lint
  name: accord lint
  entry: accord lint
  language: python
  pass_filenames: false
  always_run: true
- id: accord-generate
  name: accord generate
  entry: accord generate --pre-commit
  language: python
  pass_filenames: false
  always_run: true
