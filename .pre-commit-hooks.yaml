# These two look at the whole project, since a contract depends on models and on other contracts.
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
# It takes a contract and a schema in `args`. A change to any file may reach a class by an import.
- id: accord-check
  name: accord check
  entry: accord check
  language: python
  pass_filenames: false
  always_run: true
